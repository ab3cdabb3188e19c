import { expect, test } from "@playwright/test";
import { spawn } from "node:child_process";
import { request } from "node:http";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { ROOT, TRACESIFT, rows, scratch } from "./support";

function status(url: URL, path: string, host = url.host) {
  return new Promise((resolve, reject) => {
    const options = { host: url.hostname, port: url.port, path, headers: { host } };
    request(options, (response) => resolve(response.resume().statusCode))
      .on("error", reject)
      .end();
  });
}

test("`test --open` serves the analysis with its source, and nothing else", async ({ page }) => {
  const command = spawn(TRACESIFT, ["test", "--open"], {
    cwd: join(ROOT, "examples/semver"),
    env: { ...process.env, BROWSER: "echo opens", XDG_CACHE_HOME: dirname(scratch("cache")) },
    stdio: ["ignore", "pipe", "ignore"],
  });
  try {
    let opened = "";
    for await (const line of createInterface(command.stdout)) {
      if (line.startsWith("opens ") && (opened = line.slice("opens ".length))) break;
    }
    const url = new URL(opened);
    expect(url.hostname).toBe("127.0.0.1");
    await page.goto(opened);
    await expect(rows(page).first()).toContainText("caret_limit");
    await expect(page.getByText("return bump(base, PATCH);").first()).toBeVisible();
    await page.reload();
    await expect(page.getByText("return bump(base, PATCH);").first()).toBeVisible();

    const source = url.searchParams.get("source")!;
    expect(await status(url, source)).toBe(200);
    expect(await status(url, source, "example.org")).toBe(404);
    expect(await status(url, "/semver.c")).toBe(404);
    expect(await status(url, "/../package.json")).toBe(404);
  } finally {
    command.kill();
  }
});
