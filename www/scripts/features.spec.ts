// Times each feature, small and large, from the user's action to its result. Prints Markdown.

import { test } from "@playwright/test";
import { readFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import {
  MOTE,
  SUITE,
  button,
  choose,
  saved,
  scratch,
  startAfresh,
  tracesift,
} from "../tests/support";

const SIZES = { small: 100e3, large: 50e6 };
// A healthy log lists no finding, only its lines.
const LISTED = "[role=option], [role=grid] [role=row]";

/** About `size` bytes of whole copies of `text`. */
const filled = (text, size) => text.repeat(Math.max(1, Math.round(size / text.length)));

function formats() {
  const [rounds, suite] = [gunzipSync(readFileSync(MOTE)).toString(), tracesift("convert", SUITE)];
  const calls = suite
    .split("\n")
    .filter((line) => /^[<>]/.test(line))
    .slice(0, 1500);
  const whole = calls.slice(0, calls.lastIndexOf("< main") + 1);
  const cycled = (items, size, write) => {
    const lines = [];
    for (let at = 0, length = 0; length < size || at % items.length; at++) {
      lines.push(write(items[at % items.length], at));
      length += lines.at(-1).length;
    }
    return lines.join("");
  };
  const logLine = (point, at) =>
    `I (${at}) app: step ${"abcdefghijklmnop"[point]} value ${(at * 7919) % 10007}\n`;
  const event = (call, ts) =>
    `${JSON.stringify({ ph: call[0] === ">" ? "B" : "E", name: call.slice(2), pid: 1, ts })},\n`;
  let depth = 0;
  const replayed = (call) => {
    if (call[0] === ">") return `            [ 7] | ${"  ".repeat(depth++)}${call.slice(2)}() {\n`;
    return `   1.000 us [ 7] | ${"  ".repeat(--depth)}} /* ${call.slice(2)} */\n`;
  };
  const runs = (size) => filled(suite.slice(0, suite.indexOf("# run", size) >>> 0), size);
  return {
    "text trace": runs,
    "text trace, gzip": (size) => gzipSync(runs(size)),
    "sequence file": (size) => filled(rounds, size),
    "ESP-IDF log": (size) => cycled(rounds.match(/\d+/g).slice(0, 2500), size, logLine),
    "Trace Event JSON": (size) => `[${cycled(whole, size, event)}`,
    "uftrace replay": (size) => `# DURATION     TID     FUNCTION\n${cycled(whole, size, replayed)}`,
  };
}

function native(...args) {
  const times = [1, 2, 3].map(() => {
    const began = performance.now();
    tracesift(...args);
    return performance.now() - began;
  });
  return times.sort((one, other) => one - other)[1];
}

/** From the last click, key or file of `act` until `selector` matches, by the page's own clock. */
async function timed(page, selector, act) {
  await page.evaluate((wanted) => {
    let began;
    for (const type of ["click", "keydown", "change"])
      addEventListener(type, () => (began = performance.now()), true);
    window.took = new Promise((resolve) => {
      const check = () => document.querySelector(wanted) && resolve(performance.now() - began);
      new MutationObserver(check).observe(document, {
        subtree: true,
        childList: true,
        attributes: true,
      });
    });
  }, selector);
  await act();
  return page.evaluate(() => window.took);
}

async function opened(page, file) {
  await startAfresh(page);
  const took = await timed(page, LISTED, () => choose(page, "Open files", file));
  await saved(page);
  return took;
}

test("features", async ({ page }) => {
  const table = {};
  const note = (feature, ...times) =>
    (table[feature] ??= []).push(
      ...times.map((ms) => (ms === undefined ? "" : `${ms.toFixed(0)} ms`)),
    );
  const tab = (title, selector) => timed(page, selector, () => button(page, title).click());
  for (const size of Object.values(SIZES)) {
    const files = {};
    for (const [format, make] of Object.entries(formats())) {
      const file = (files[format] = scratch("input", make(size)));
      note(
        `read and rank: ${format}`,
        await opened(page, file),
        native(format.startsWith("text") ? "suspects" : "anomalies", file),
      );
    }
    const [runs, rounds] = [files["text trace"], files["sequence file"]];
    await opened(page, runs);
    note("behavior graph", await tab("Behavior graph", ".node"), native("graph", runs));
    note(
      "precision boost",
      await tab("Precision boost", ".precisions"),
      native("backtrace", "--method", "boost", runs),
    );
    note("classifier", await tab("Classifier", ".page"), native("classify", runs));
    note(
      "link of a text trace",
      await tab("Share", "input[readonly]"),
      native("suspects", runs, "--link"),
    );
    await opened(page, rounds);
    await page.locator(".verdicts").waitFor();
    note("verdict", await timed(page, ".label.bug", () => page.keyboard.press("b")), undefined);
    note("map", await tab("Map", ".map"), undefined);
    const bundle = scratch("saved.tracesift");
    note(
      "link of a sequence file",
      await tab("Share", "input[readonly]"),
      native("anomalies", rounds, "--link"),
    );
    tracesift("anomalies", rounds, "--save", bundle);
    note("open its bundle", await opened(page, bundle), native("open", bundle));
  }
  console.log(
    "| feature | 100 kB, page | command line | 50 MB, page | command line |\n|---|--:|--:|--:|--:|",
  );
  for (const [feature, times] of Object.entries(table))
    console.log(`| ${feature} | ${times.join(" | ")} |`);
});
