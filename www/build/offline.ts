import { readFileSync } from "node:fs";
import type { Plugin } from "vite";

/** Writes the service worker, with the list of this build's files. */
export function offline(): Plugin {
  return {
    name: "offline",
    enforce: "post",
    generateBundle(_, bundle) {
      const files = ["./", ...Object.keys(bundle).filter((name) => name.startsWith("assets/"))];
      const worker = readFileSync(new URL("service-worker.js", import.meta.url), "utf8");
      const source = `const FILES = ${JSON.stringify(files)};\n${worker}`;
      this.emitFile({ type: "asset", fileName: "service-worker.js", source });
    },
  };
}
