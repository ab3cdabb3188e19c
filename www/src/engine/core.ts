// The Rust core, compiled once. The main thread has an instance of its own for instant work that
// must go on while a worker is busy or dead: encoding captured bytes and saving verdicts.

import { XzReadableStream } from "xz-decompress";
import init from "../generated/tracesift";
import url from "../generated/tracesift_bg.wasm.xz?url";

export * as core from "../generated/tracesift";

export let compiled: WebAssembly.Module;

export async function loadCore(): Promise<void> {
  const { ok, status, body } = await fetch(url);
  if (!ok || !body) throw new Error(`Its core could not be fetched: status ${status}.`);
  const headers = { "Content-Type": "application/wasm" };
  compiled = await WebAssembly.compileStreaming(
    new Response(new XzReadableStream(body), { headers }),
  );
  await init({ module_or_path: compiled });
}
