import { expect, test } from "@playwright/test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  ADDRESS,
  GREENHOUSE,
  ROOT,
  button,
  choose,
  json,
  lines,
  openFiles,
  result,
  rows,
  saved,
  scratch,
  selectedLine,
  settled,
} from "./support";

const detail = (page) => page.getByRole("region", { name: "The selected finding" });

test("a log opens on the findings that the command line gives, at the first one's line", async ({
  page,
}) => {
  const { findings, health } = json("anomalies", GREENHOUSE);
  await openFiles(page, GREENHOUSE);
  await expect(rows(page)).toHaveCount(findings.length);
  for (const [index, { severity, kind, summary, text }] of findings.entries())
    for (const part of [`${severity} ${kind}`, summary.replaceAll("`", ""), text])
      await expect(rows(page).nth(index)).toContainText(part);
  const kinds = findings.map(({ kind }) => kind);
  expect(kinds).toEqual(expect.arrayContaining(["crash", "silence", "storm", "value", "error"]));
  await expect(page.locator(".health")).toHaveText(health.text);
  await expect(page.locator(".side-foot")).toHaveText(health.checked);
  await expect(detail(page)).toContainText(`greenhouse.log.gz:${findings[0].line}`);
  await expect(selectedLine(page)).toContainText("Guru Meditation");
  await expect(selectedLine(page)).toBeInViewport();

  await settled(page);
  await page.keyboard.type("]");
  await expect(detail(page)).toContainText("2 of 2");
  await page.keyboard.type("j");
  await expect(selectedLine(page)).toContainText(findings[1].text);
  await expect(selectedLine(page)).toBeInViewport();
});

test("findings take verdicts and notes, which can be listed, reloaded and undone", async ({
  page,
}) => {
  await openFiles(page, GREENHOUSE);
  await expect(detail(page)).toContainText("high crash");
  await settled(page);
  await page.keyboard.type("ethe leak\nbn");
  await expect(page.locator(".health")).toContainText("judged 1 benign");
  await saved(page);
  await page.reload();
  const judged = (await result(page)).findings.filter(({ answer }) => answer);
  expect(judged.map(({ kind, answer, note }) => [kind, answer, note])).toEqual([
    ["crash", "bug", "the leak"],
    ["silence", "benign", ""],
  ]);
  await button(page, "Verdicts").click();
  const listed = page.locator(".verdict-list li");
  await expect(listed).toHaveText([/bug the leak.*2 occurrences/, /benign.*silence/]);
  await listed.first().getByRole("button").click();
  await expect(page.getByLabel("Note", { exact: true })).toHaveValue("the leak");
  await page.keyboard.type("u");
  await expect(page.locator(".said")).toHaveText("Undid “benign” on this finding.");
  await expect(detail(page)).toContainText("high silence");
});

test("a verdict that nothing is like any more is still listed", async ({ page }) => {
  await openFiles(page, scratch("rounds", `${"1 2 3 9\n".repeat(40)}1 7 9\n1 2 3 9\n`));
  await expect(page.getByRole("heading", { name: "Segment 41" })).toBeVisible();
  await page.keyboard.type("eodd\nb");
  await button(page, "Change segments").click();
  await page.getByLabel("Cut").selectOption("One a run");
  await button(page, "Close").click();
  await button(page, "Verdicts").click();
  await expect(page.locator(".verdict-list li")).toHaveText(/bug odd1 · 7 · 9.*(kept|has changed)/);
});

test("a healthy log says so, and its segments say that no cut fits", async ({ page }) => {
  const parts = ["clock", "flash", "radio", "sensor", "shell", "storage"];
  const log = parts.map((part, at) => `I (${at + 9}) ${part}: the ${part} is up\n`).join("");
  await openFiles(page, scratch("boot.log", log));
  await expect(page.locator(".health")).toHaveText("It looks healthy.");
  await expect(lines(page)).toHaveCount(parts.length);
  for (const tab of ["Anomalies", "Map"]) {
    await button(page, tab).click();
    await expect(page.locator("p.warning")).toContainText("No cut into rounds fits");
  }
});

test("trace points open on their segments, with a grave finding first", async ({ page }) => {
  const rounds = "1 2 3 9\n".repeat(40);
  await openFiles(page, scratch("points", `${rounds}HARD FAULT in the radio\n${rounds}`));
  await expect(page.getByRole("heading", { name: /^Segment / })).toBeVisible();
  await expect(page.locator(".finding").first()).toContainText("high crash");
  await button(page, "Show line 41").click();
  await expect(selectedLine(page)).toContainText("HARD FAULT");
});

test("the command line's link to a log opens on its findings", async ({ page }) => {
  await page.goto(json("anomalies", GREENHOUSE, "--link", "--page", ADDRESS).link);
  await expect(page.getByRole("status")).toContainText("Reproduced");
  await expect(rows(page).first()).toContainText("high crash");
  await expect(selectedLine(page)).toContainText("Guru Meditation");
});

for (const name of ["version-1-log", "version-1-log-raw"]) {
  test(`${name} opens whole, and has a Log`, async ({ page }) => {
    const bundle = join(ROOT, `tests/fixtures/bundles/${name}.tracesift`);
    await openFiles(page, bundle);
    await expect(page.getByRole("status")).toContainText("Reproduced");
    expect((await result(page)).verdicts).toEqual(json("anomalies", bundle).verdicts);
    await button(page, "Log").click();
    await expect(lines(page).first()).toBeVisible();
  });
}

test("a baseline is named, and can be removed after a reload", async ({ page }) => {
  const good = readFileSync(join(ROOT, "tests/fixtures/read/written/esp-idf.txt"));
  await openFiles(page, GREENHOUSE);
  const alone = (await result(page)).findings;
  await button(page, "Bad beside good").click();
  await choose(page, "Add a baseline", scratch("good.log", good));
  await expect(page.locator(".boots :checked").last()).toContainText("baseline, good.log");
  await saved(page);
  await page.reload();
  expect((await result(page)).findings).not.toEqual(alone);
  await button(page, "Remove the baseline good.log").click();
  await expect(button(page, "Remove the baseline good.log")).toBeHidden();
  expect((await result(page)).findings).toEqual(alone);
});
