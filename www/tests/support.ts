import { type Page, expect } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

export const PORT = Number(process.env.TEST_PORT ?? 8417);
export const ADDRESS = `http://127.0.0.1:${PORT}/dist/`;
export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const TRACESIFT = process.env.TRACESIFT ?? join(ROOT, "target/debug/tracesift");
export const MOTE = join(ROOT, "examples/recorded/wrong-ack.txt.gz");
export const GREENHOUSE = join(ROOT, "examples/recorded/greenhouse.log.gz");
export const SUITE = join(ROOT, "examples/recorded/semver.trace.zst");

export function onPath(...names: string[]) {
  const search = names.map((name) => `command -v ${name}`).join(" || ");
  return execFileSync("sh", ["-c", search], { encoding: "utf8" }).trim();
}

export const CHROMIUM = { executablePath: onPath("chromium"), args: ["--disable-quic"] };

export function tracesift(...args: string[]) {
  return execFileSync(TRACESIFT, args, { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

/** The page knows a file by its name alone, and a link holds no blanks at a line's end. */
function comparable(key: string, value: unknown) {
  if (key !== "findings") return value;
  return (value as { file: string; text: string }[]).map((finding) => ({
    ...finding,
    file: basename(finding.file),
    text: finding.text.trimEnd(),
  }));
}

export function json(...args: string[]) {
  return JSON.parse(tracesift(...args, "--json"), comparable);
}

export function scratch(name: string, content?: string | Buffer) {
  const path = join(mkdtempSync(join(tmpdir(), "tracesift-")), name);
  if (content !== undefined) writeFileSync(path, content);
  return path;
}

export function button(page: Page, name: string | RegExp) {
  return page.getByRole("button", { name, exact: true });
}

export function rows(page: Page) {
  return page.getByRole("listbox").getByRole("option");
}

export function lines(page: Page) {
  return page.getByRole("grid").getByRole("row");
}

export function selectedLine(page: Page) {
  return page.getByRole("row", { selected: true });
}

/**
 * Waits until every question to the worker is answered and drawn. Until then rows can be stale,
 * and a button can move between the press and the release of a click.
 */
export async function settled(page: Page) {
  await expect(page.locator(".app")).toHaveAttribute("data-working", "false");
}

export function recent(page: Page) {
  return page.locator(".recent li");
}

export async function choose(page: Page, name: string, files: string | string[]) {
  await settled(page);
  const chooser = page.waitForEvent("filechooser");
  // One round trip, so that the browser knows to intercept the chooser.
  await page.title();
  await button(page, name).click();
  await (await chooser).setFiles(files);
}

/** Going straight to the same address would be a reload, which restores the open analysis. */
export async function startAfresh(page: Page) {
  await page.goto("about:blank");
  await page.goto("./");
}

export async function openFiles(page: Page, files: string | string[]) {
  await startAfresh(page);
  await choose(page, "Open files", files);
}

export async function downloaded(page: Page, name: string) {
  await settled(page);
  const download = page.waitForEvent("download");
  await button(page, name).click();
  const path = scratch((await download).suggestedFilename());
  await (await download).saveAs(path);
  return path;
}

/** The current view's whole result, as the command line would print it. */
export async function result(page: Page) {
  await button(page, "Share").click();
  const path = await downloaded(page, "JSON");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
  return JSON.parse(readFileSync(path, "utf8"), comparable);
}

export async function judge(page: Page, keys: string, tally: string) {
  await expect(page.getByRole("heading", { name: /^Segment / })).toBeVisible();
  await page.keyboard.type(keys);
  await expect(page.locator(".tally")).toContainText(tally);
  await settled(page);
}

export async function saved(page: Page) {
  await expect(page.locator(".autosave")).toBeVisible();
  await settled(page);
  await expect(page.locator(".autosave")).toHaveText("Saved in this browser");
}

/** Drops files that a test has written out, each a name and its text. */
export async function drop(page: Page, files: Record<string, string>) {
  await settled(page);
  const dataTransfer = await page.evaluateHandle((all) => {
    const transfer = new DataTransfer();
    for (const [name, text] of Object.entries(all)) transfer.items.add(new File([text], name));
    return transfer;
  }, files);
  await page.dispatchEvent("body", "drop", { dataTransfer });
}
