import { defineConfig } from "vite";
import { viteSingleFile } from "vite-plugin-singlefile";
import { offline } from "./build/offline.ts";
import { securityPolicy } from "./build/security-policy.ts";

// The default mode builds the site. `--mode single` adds one file that holds all of it.
export default defineConfig(({ mode }) => {
  const single = mode === "single";
  return {
    base: "./",
    assetsInclude: ["**/*.xz", "**/*.gz", "**/*.zst"],
    build: { emptyOutDir: !single, assetsInlineLimit: 0, modulePreload: false },
    plugins: single
      ? [viteSingleFile(), securityPolicy("tracesift.html")]
      : [securityPolicy("index.html"), offline()],
  };
});
