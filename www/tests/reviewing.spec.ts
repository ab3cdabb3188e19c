import { expect, test } from "@playwright/test";
import {
  GREENHOUSE,
  MOTE,
  SUITE,
  button,
  choose,
  judge,
  openFiles,
  rows,
  saved,
  scratch,
  settled,
} from "./support";

const ROUNDS = `${"1 2 3 9\n".repeat(30)}1 7 9\n1 2 8 3 9\n1 2 8 8 9\n${"1 2 3 9\n".repeat(30)}`;

test("verdicts stay within a search, and a key too many changes none", async ({ page }) => {
  await openFiles(page, scratch("rounds", ROUNDS));
  await judge(page, "/8\n", "4 left");
  await expect(rows(page)).toHaveCount(2);
  await rows(page).first().click();
  await judge(page, "bbn", "2 bugs · 0 benign");
  await expect(page.locator(".said")).toContainText("Every segment that matches the search");
  await saved(page);
  await judge(page, "", "2 bugs · 0 benign");
  await page.keyboard.type("/");
  await page.keyboard.press("Escape");
  await expect(rows(page)).toHaveCount(4);
});

test("undo shows what it undid, also after a reload", async ({ page }) => {
  await openFiles(page, MOTE);
  const heading = page.getByRole("heading", { name: /^Segment / });
  const first = await heading.innerText();
  await judge(page, "n", "1 benign");
  await saved(page);
  await page.reload();
  await judge(page, "u", "0 benign");
  await expect(heading).toHaveText(first);
  await expect(page.locator(".said")).toContainText("Undid “benign”");
});

test("a dialog shows its own errors, and the page shows the method", async ({ page }) => {
  await openFiles(page, MOTE);
  await button(page, "Advanced").click();
  await page.getByLabel("Method").selectOption({ index: 1 });
  const alert = page.getByRole("dialog").getByRole("alert");
  await page.getByLabel("Nu", { exact: true }).fill("7");
  await page.keyboard.press("Enter");
  await expect(alert).toContainText("7");
  await page.getByLabel("Nu", { exact: true }).fill("0.2");
  await page.keyboard.press("Enter");
  await expect(alert).toBeHidden();
  await button(page, "Close").click();
  await expect(page.getByText("Ranked by Lu's thesis")).toBeVisible();

  await button(page, "Read it differently").click();
  await page.getByLabel("Line pattern").fill("(?<event>.*");
  await page.keyboard.press("Enter");
  await expect(alert).toContainText("pattern");
  await expect(page.getByLabel("Line pattern")).toHaveValue("(?<event>.*");
});

test("on a phone no view scrolls sideways, and the search can be used", async ({ page }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  for (const file of [MOTE, SUITE, GREENHOUSE]) {
    await openFiles(page, file);
    await expect(rows(page).first()).toBeVisible();
    expect((await page.getByLabel("Search").boundingBox()).width).toBeGreaterThan(120);
    expect((await page.locator(".detail, .reading").boundingBox()).width).toBeGreaterThan(340);
    for (const tab of await page.locator(".tabs button[title]").all()) {
      await tab.click();
      await settled(page);
      expect(await page.locator(".app").evaluate((app) => app.scrollWidth)).toBe(375);
    }
  }
});

test("in a laptop's low window, findings leave half of it to the detail", async ({ page }) => {
  await page.setViewportSize({ width: 1366, height: 650 });
  await openFiles(page, MOTE.replace("wrong-ack", "stuck-resend"));
  await choose(page, "Add a baseline", MOTE.replace("wrong-ack", "stuck-resend.fixed"));
  await page.getByText("More differences").click();
  expect((await page.locator(".detail").boundingBox()).height).toBeGreaterThan(325);
});
