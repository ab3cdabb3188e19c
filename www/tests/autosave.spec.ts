import { expect, test } from "@playwright/test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import {
  ADDRESS,
  MOTE,
  ROOT,
  SUITE,
  button,
  choose,
  judge,
  openFiles,
  recent,
  result,
  rows,
  saved,
  scratch,
  settled,
  startAfresh,
} from "./support";

test("work survives a reload, and can be deleted", async ({ page }) => {
  await openFiles(page, MOTE);
  await judge(page, "bnb", "2 bugs · 1 benign");
  const before = await result(page);
  await saved(page);
  await page.reload();
  expect(await result(page)).toEqual(before);
  await expect(page.getByRole("heading", { name: "Raw lines" })).toBeVisible();

  // An analysis that stays shows when the list has been read.
  await button(page, "tracesift").click();
  await page.locator(".card").last().click();
  await saved(page);
  await button(page, "tracesift").click();
  await expect(recent(page)).toHaveCount(2);
  await button(page, "Delete wrong-ack.txt.gz").click();
  await button(page, "Undo").click();
  await expect(recent(page)).toHaveCount(2);
  await button(page, /^wrong-ack/).click();
  await expect(page.locator(".tally")).toContainText("2 bugs · 1 benign");
  await saved(page);
  await button(page, "tracesift").click();
  await expect(recent(page)).toHaveCount(2);
  await button(page, "Delete wrong-ack.txt.gz").click();
  await expect(recent(page)).toHaveText([/Resending for ever/]);
  await page.goBack();
  await expect(page.getByRole("status")).toContainText("no longer stored");
  await startAfresh(page);
  await expect(recent(page)).toHaveText([/Resending for ever/]);
});

test("a sample keeps its source and its bug, and a reload never shows the start page", async ({
  page,
}) => {
  await page.goto("./");
  await page.locator(".card").first().click();
  await saved(page);
  await page.addInitScript(() => {
    const look = () => (window.started ||= !!document.querySelector(".start"));
    new MutationObserver(look).observe(document, { subtree: true, childList: true });
  });
  await page.reload();
  await expect(page.getByText("The bug:")).toBeVisible();
  await expect(page.locator(".source .focus").first()).toBeVisible();
  expect(await page.evaluate(() => window.started)).toBe(false);
});

test("Back and Forward move between views and analyses", async ({ page }) => {
  const tab = page.locator(".tabs [aria-current]");
  await openFiles(page, SUITE);
  await button(page, "Runs").click();
  await saved(page);
  await button(page, "tracesift").click();
  await choose(page, "Open files", MOTE);
  await saved(page);
  await page.goBack();
  await expect(recent(page)).toHaveCount(2);
  for (const [move, title] of [
    ["goBack", "Runs"],
    ["goBack", "Suspects"],
    ["goForward", "Runs"],
  ]) {
    await page[move]();
    await expect(tab).toHaveText(title);
  }
  await page.evaluate(() => history.go(2));
  await expect(tab).toHaveText("Anomalies");
});

async function secondTab(context) {
  const other = await context.newPage();
  await other.goto("./");
  await recent(other).getByRole("button").first().click();
  await saved(other);
  return other;
}

test("two tabs share one review", async ({ page, context }) => {
  await openFiles(page, MOTE);
  await judge(page, "b", "1 bug");
  await saved(page);
  const other = await secondTab(context);
  await judge(other, "nn", "1 bug · 2 benign");
  await judge(page, "", "1 bug · 2 benign");
  await page.keyboard.type("jj");
  await saved(page);
  await page.reload();
  await judge(page, "", "1 bug · 2 benign");
  await button(other, "tracesift").click();
  await expect(recent(other)).toHaveCount(1);
});

test("a tab whose data is outdated makes a copy of work, and of nothing else", async ({
  page,
  context,
}) => {
  await openFiles(page, MOTE);
  await saved(page);
  const other = await secondTab(context);
  await choose(other, "Add a baseline", MOTE.replace(".txt", ".fixed.txt"));
  await expect(page.getByRole("alert")).toContainText("Another tab has changed");
  await judge(other, "n", "1 benign");
  await saved(other);
  await button(other, "tracesift").click();
  await page.keyboard.type("j");
  await expect(rows(page).nth(1)).toHaveAttribute("aria-selected", "true");
  await expect(page.locator(".autosave")).toContainText("Newer");
  await expect(recent(other)).toHaveCount(1);
  await judge(page, "b", "1 bug · 0 benign");
  await expect(recent(other).locator("strong")).toHaveText([/gz \(copy\)$/, /gz$/]);
});

test("a tab says when another has deleted its analysis, and can keep it", async ({
  page,
  context,
}) => {
  await openFiles(page, MOTE);
  await judge(page, "b", "1 bug");
  await saved(page);
  const other = await context.newPage();
  await other.goto("./");
  await button(other, /^Delete/).click();
  await expect(page.locator(".autosave")).toContainText("Not saved");
  await button(other, "Undo").click();
  await saved(page);
  await button(other, /^Delete/).click();
  await button(page, "Keep it").click();
  await saved(page);
  await page.reload();
  await judge(page, "", "1 bug");
});

test("a double click deletes one analysis, and Undo brings back all that went", async ({
  page,
}) => {
  await page.goto("./");
  for (const index of [2, 3, 4, 2]) {
    await page.locator(".card").nth(index).click();
    await saved(page);
    await button(page, "tracesift").click();
  }
  await expect(recent(page)).toHaveCount(3);
  await button(page, /^Delete/)
    .last()
    .click();
  await expect(recent(page)).toHaveCount(2);
  await button(page, /^Delete/)
    .first()
    .click();
  await expect(recent(page)).toHaveCount(1);
  await button(page, "Undo").click();
  await expect(recent(page)).toHaveCount(3);
  await button(page, /^Delete/)
    .first()
    .click();
  await expect(recent(page)).toHaveCount(2);
  // The second half of a double click, on the button that has moved under the pointer.
  await button(page, /^Delete/)
    .first()
    .dispatchEvent("click", { detail: 2 });
  await startAfresh(page);
  await expect(recent(page)).toHaveCount(2);
});

test("a note is kept as it is typed, with no verdict, in persistent storage", async ({ page }) => {
  await page.addInitScript(() => (navigator.storage.persist = async () => (window.asked = true)));
  await openFiles(page, MOTE);
  await judge(page, "", "0 bugs");
  const tally = await page.locator(".tally").innerText();
  await page.keyboard.type("eask about the tim");
  await saved(page);
  expect(await page.evaluate(() => window.asked)).toBe(true);
  await page.reload();
  await expect(page.getByLabel("Note")).toHaveValue("ask about the tim");
  await expect(page.locator(".tally")).toHaveText(tally);
});

test("full storage is reported", async ({ page, context }) => {
  // Before the first visit, as the browser remembers how much room there was.
  const devtools = await context.newCDPSession(page);
  await devtools.send("Storage.overrideQuotaForOrigin", {
    origin: new URL(ADDRESS).origin,
    quotaSize: 1,
  });
  await openFiles(page, MOTE);
  await expect(page.getByRole("status")).toContainText("storage is full or denied");
  await judge(page, "b", "1 bug");
  await expect(page.getByText("Not saved")).toBeVisible();

  const asked = [];
  page.on("dialog", (question) => (asked.push(question.type()), question.dismiss()));
  await page.evaluate(() => location.reload());
  await expect.poll(() => asked).toEqual(["beforeunload"]);
  await button(page, "tracesift").click();
  await page.locator(".card").first().click();
  await expect.poll(() => asked).toEqual(["beforeunload", "confirm"]);
  await page.goBack();
  await judge(page, "", "1 bug");
});

test("denied storage is reported", async ({ page }) => {
  await page.addInitScript(() => {
    indexedDB.open = () => {
      throw new DOMException("denied by the user", "SecurityError");
    };
  });
  await page.goto("./");
  await expect(page.getByText("This browser denies storage")).toBeVisible();
  await page.locator(".card").first().click();
  await expect(rows(page).first()).toBeVisible();
  await expect(page.getByText("Not saved")).toBeVisible();
});

test("settings return to data that was too large to keep", async ({ page }) => {
  const piece = gzipSync("# run t pass\n" + "> f\n< f\n".repeat(500_000));
  const file = scratch(
    "large.gz",
    Buffer.concat([...Array(51).fill(piece), gzipSync("# run u fail\n> g\n")]),
  );
  await openFiles(page, file);
  await expect(page.getByRole("status")).toContainText("The data is not autosaved");
  await page.getByLabel("Title").fill("Kept");
  await page.keyboard.press("Enter");
  await settled(page);
  await expect(page.locator(".autosave")).toHaveText("Verdicts saved in this browser");
  await page.reload();
  await expect(page.getByRole("status")).toContainText("Open the same files again");
  await choose(page, "Open files", file);
  await expect(page.getByLabel("Title")).toHaveValue("Kept");
});

test("an autosave in version 1 of the database opens", async ({ page }) => {
  const bundle = [...readFileSync(join(ROOT, "tests/fixtures/bundles/version-1.tracesift"))];
  await page.goto("./service-worker.js");
  await page.evaluate(async (numbers) => {
    const bytes = Uint8Array.from(numbers);
    const opening = indexedDB.open("tracesift", 1);
    opening.onupgradeneeded = () => {
      const described = { title: "Version 1", summary: "4 runs", fingerprint: "", hasData: true };
      const analyses = opening.result.createObjectStore("analyses", { keyPath: "id" });
      analyses.put({ id: "1", revision: 1, savedAt: 0, state: bytes, ...described });
      opening.result
        .createObjectStore("parts")
        .put({ name: "autosave", baseline: false, bytes }, ["1", 0]);
    };
    await new Promise((opened) => (opening.onsuccess = opened));
    opening.result.close();
  }, bundle);
  await page.goto("./");
  await recent(page).getByRole("button").first().click();
  await expect(page.locator(".tally")).toContainText("1 bug");
});
