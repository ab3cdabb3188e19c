import { createHash } from "node:crypto";
import type { Plugin } from "vite";

/** Writes the page as `fileName`, with its policy in a tag, since static hosts set no headers. */
export function securityPolicy(fileName: string): Plugin {
  return {
    name: "security-policy",
    enforce: "post",
    generateBundle: {
      order: "post",
      handler(_, bundle) {
        const page = bundle["index.html"];
        if (page?.type !== "asset") throw new Error("The build made no page.");
        const html = String(page.source);
        const policy = [
          "default-src 'none'",
          `script-src 'self' 'wasm-unsafe-eval' ${inlineHash(html, "script")}`,
          `style-src 'self' ${inlineHash(html, "style")}`,
          "worker-src 'self' blob:",
          "img-src 'self' data:",
          // Other origins are for hosted bundles, which the page fetches only after asking.
          "connect-src 'self' data: https: http://localhost:* http://127.0.0.1:*",
          "base-uri 'none'",
          "form-action 'none'",
        ];
        const tag = `<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}" />`;
        delete bundle["index.html"];
        this.emitFile({
          type: "asset",
          fileName,
          source: html.replace(/<meta charset.*/, `$&${tag}`),
        });
      },
    },
  };
}

function inlineHash(html: string, tag: string): string {
  const content = new RegExp(`<${tag}[^>]*>(.*?)</${tag}>`, "s").exec(html)?.[1];
  return content ? `'sha256-${createHash("sha256").update(content).digest("base64")}'` : "";
}
