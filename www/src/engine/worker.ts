import { expose } from "comlink";
import { Engine, initSync } from "../generated/tracesift";

function start({ data: module }: MessageEvent<WebAssembly.Module>): void {
  initSync({ module });
  expose(new Engine());
}

addEventListener("message", start, { once: true });
