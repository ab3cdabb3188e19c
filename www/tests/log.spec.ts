import { expect, test } from "@playwright/test";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import {
  GREENHOUSE,
  button,
  lines,
  openFiles,
  rows,
  scratch,
  selectedLine,
  settled,
} from "./support";

const ALL = gunzipSync(readFileSync(GREENHOUSE)).toString().trimEnd().split("\n");
const having = (pattern) => ALL.filter((line) => pattern.test(line)).length;
const count = (page) => page.locator(".line-count");

async function open(page) {
  await openFiles(page, GREENHOUSE);
  await expect(selectedLine(page)).toContainText("Guru Meditation");
  await settled(page);
}

async function expectShown(page, shown) {
  await expect(page.getByRole("grid")).toHaveAttribute("aria-rowcount", `${shown}`);
}

test("dumps fold, and the keys jump to errors, resets and findings", async ({ page }) => {
  await open(page);
  await expect(page.getByText("Backtrace:")).toBeVisible();
  await button(page, /more lines of the crash/).click();
  await expect(page.getByText("Backtrace:")).toBeHidden();
  await page.getByLabel("Fold dumps").uncheck();
  await expectShown(page, ALL.length);
  await page.keyboard.type("r");
  await expect(selectedLine(page)).toContainText("reset: SW_CPU_RESET");
  await page.keyboard.type("XX");
  await expect(selectedLine(page)).toContainText("cannot allocate");
  await rows(page).filter({ hasText: "high silence" }).click();
  await expect(lines(page).filter({ hasText: /store: written.* s later/ })).toBeInViewport();
  await button(page, "Previous finding").click();
  await expect(page.locator(".finding-detail")).toContainText("medium value");
});

test("search and filters show the lines that grep finds", async ({ page }) => {
  await open(page);
  await page.keyboard.type("/VALVE: open\n");
  await expectShown(page, having(/valve: open/));
  await expect(lines(page).locator("mark").first()).toHaveText("valve: open");
  await page.getByLabel("Search").fill("attempt \\d5\\)");
  await page.getByLabel("Regex").check();
  await expectShown(page, 5);
  await page.getByLabel("Search").fill("(");
  await expect(page.locator(".lines-foot")).toContainText("no regular expression");
  await button(page, "Show all").click();

  await page.getByLabel("Tag").selectOption("sht31");
  await expectShown(page, having(/sht31:/));
  await page.getByLabel("Level", { exact: true }).selectOption("Errors");
  await expectShown(page, 2);
  await lines(page).first().locator(".gutter").click();
  await button(page, "Show all").click();
  await expect(selectedLine(page)).toBeInViewport();

  await button(page, "Templates").click();
  await rows(page).filter({ hasText: "free heap" }).getByText("Only").click();
  await expectShown(page, having(/free heap/));
  await button(page, /^Only system/).click();
  await page.getByLabel("Fold dumps").uncheck();
  await rows(page).filter({ hasText: "soil: moisture" }).click();
  await expect(selectedLine(page)).toContainText("soil: moisture");
  await page.keyboard.type("-");
  await expectShown(page, having(/\S/) - having(/soil: moisture/));
});

test("a dragged range says what is different there", async ({ page }) => {
  await open(page);
  const { x, y, width } = await page.locator(".log-timeline .track").boundingBox();
  await page.mouse.move(x + width * 0.985, y + 9);
  await page.mouse.down();
  await page.mouse.move(x + width + 5, y + 9, { steps: 3 });
  await page.mouse.up();
  await button(page, "What is different here?").click();
  await expect(page.locator(".differences button").first()).toContainText(
    /connect failed.* is only here, 60 times/,
  );
  await expect(count(page)).toContainText(/^\d\d of /);
});

test("plots, filters and the line in hand travel in a link", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await open(page);
  const plots = page.locator(".log-plot");
  await rows(page).filter({ hasText: "medium value" }).click();
  await expect(plots).toContainText(`${having(/free heap/)} readings`);
  await rows(page).filter({ hasText: "high silence" }).click();
  await expect(selectedLine(page)).toContainText("writing the reading");
  await settled(page);
  await button(page, "Delay from here…").click();
  await page.getByRole("grid").press("ArrowDown");
  await expect(page.locator(".line-bar")).toContainText("store: written");
  await button(page, "Plot the delay to here").click();
  await expect(plots.locator(".scale span").first()).toHaveText(/^1\d\d,\d{3}$/);
  await page.getByLabel("Search").fill("moisture");
  await expectShown(page, having(/moisture/));
  await settled(page);
  await lines(page).locator(".number").nth(80).click();
  await expect(plots.first()).toContainText("soil moisture");
  const line = await selectedLine(page).locator(".gutter").innerText();

  await button(page, "Share").click();
  await button(page, "Copy link").click();
  await expect(page.getByRole("dialog")).toContainText("Copied");
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await page.goto("about:blank");
  await page.goto(link);
  await expect(plots).toHaveText([/soil moisture/, /Milliseconds from store/]);
  await expectShown(page, having(/moisture/));
  await expect(selectedLine(page).locator(".gutter")).toHaveText(line);
  await expect(selectedLine(page)).toBeInViewport();
});

test("a line leads to its segment and back, with times as written", async ({ page }) => {
  const round = (at) => {
    const words = ["wake", at === 30 ? "valve sticks" : "valve moves", "sleep"];
    const second = `${at}`.padStart(2, "0");
    return words.map((word, ms) => `14:36:${second}.26${ms} INFO pump: ${word}\n`).join("");
  };
  await openFiles(page, scratch("log", Array.from({ length: 60 }, (_, at) => round(at)).join("")));
  await page.getByLabel("Search").fill("sticks");
  await expectShown(page, 1);
  await lines(page).click();
  await button(page, /^Segment \d+$/).click();
  await expect(page.locator(".headline")).toContainText("14:36:30.260");
  await expect(page.locator(".raw .focus")).toContainText("valve sticks");
  await button(page, "Show in the log").click();
  await expect(selectedLine(page)).toContainText("valve sticks");
});

test("files are merged by time, and a plot has a line for each", async ({ page }) => {
  const log = (start) =>
    Array.from({ length: 30 }, (_, at) => `I (${start + at * 100}) adc: level ${at * 7}\n`).join(
      "",
    );
  await openFiles(page, [scratch("north.log", log(10)), scratch("south.log", log(50))]);
  const origins = lines(page).locator(".origin");
  await expect(origins).toHaveText(Array(30).fill(["north.log", "south.log"]).flat());
  await lines(page).locator(".number").first().click();
  await expect(page.locator(".log-plot .key")).toHaveText(["north.log", "south.log"]);
  await page.getByLabel("Node").selectOption("south.log");
  await expect(origins).toHaveText(Array(30).fill("south.log"));
});

test("a bad boot stands beside a good one, where they part", async ({ page }) => {
  const boot = (middle) =>
    `rst:0x1 (POWERON_RESET),boot:0x13\nI (5) app: begins\nI (7) nvs: ${middle}\nI (9) app: waits\n`;
  await openFiles(
    page,
    scratch("log", `${boot("mounted")}I (11) app: online\n${boot("is empty")}`),
  );
  await lines(page).last().locator(".gutter").click();
  await button(page, "Bad beside good").click();
  await expect(page.locator(".boots .focus td")).toHaveText([/nvs: is empty/, /nvs: mounted/]);
  await button(page, "8").click();
  await expect(selectedLine(page)).toContainText("is empty");
});

test("in a log too tall for a browser's page, the wheel still moves by lines", async ({ page }) => {
  const total = 600_000;
  const log = Array.from({ length: total }, (_, at) => `I (${at}) a: tick ${at}\n`).join("");
  await openFiles(page, scratch("long.log", log));
  await expectShown(page, total);
  await settled(page);
  await page.getByRole("grid").press("End");
  await expect(selectedLine(page)).toContainText(`tick ${total - 1}`);
  await expect(selectedLine(page)).toBeInViewport();
  const { y } = await selectedLine(page).boundingBox();
  await page.getByRole("grid").hover();
  await page.mouse.wheel(0, -36);
  await expect
    .poll(async () => Math.round((await selectedLine(page).boundingBox()).y - y))
    .toBe(36);
});
