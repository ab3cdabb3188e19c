// The Rust core, compiled once. The main thread has an instance of its own for instant work that
// must go on while a worker is busy or dead: encoding captured bytes and saving verdicts.

import init from "../generated/tracesift";
import url from "../generated/tracesift_bg.wasm?url";

export * as core from "../generated/tracesift";

export let compiled: WebAssembly.Module;

export async function loadCore(): Promise<void> {
  // Not every static host gives the content type that streaming compilation insists on.
  compiled = await WebAssembly.compile(await (await fetch(url)).arrayBuffer());
  await init({ module_or_path: compiled });
}
