import { xz } from "@napi-rs/lzma";
import { readFile, writeFile } from "node:fs/promises";
import type { Plugin } from "vite";

/** Packs the core with xz: over a quarter smaller than gzip, and on hosts that compress nothing too. */
export function packedCore(): Plugin {
  const core = new URL("../src/generated/tracesift_bg.wasm", import.meta.url);
  return {
    name: "packed-core",
    async buildStart() {
      await writeFile(new URL("core.xz", core), await xz.compress(await readFile(core)));
    },
  };
}
