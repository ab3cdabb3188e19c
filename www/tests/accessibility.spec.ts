import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "@playwright/test";
import { button, judge, recent, saved, settled } from "./support";

async function check(page, place) {
  await settled(page);
  await expect(page.locator(".pending")).toHaveCount(0);
  await expect(page.getByRole("progressbar")).toBeHidden();
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect
    .soft(
      serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
      place,
    )
    .toEqual([]);
}

async function checkDialog(page, name) {
  await button(page, name).click();
  await expect(page.getByRole("dialog")).toBeVisible();
  await check(page, name);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
}

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds no serious fault on any view in ${colorScheme}`, async ({ page }) => {
    test.slow();
    await page.emulateMedia({ colorScheme });
    await page.goto("./");
    await page.locator(".card").first().click();
    await expect(page.locator(".source")).toBeVisible();
    for (const tab of ["Suspects", "Behavior graph", "Precision boost", "Classifier", "Runs"]) {
      await button(page, tab).click();
      await check(page, tab);
    }
    for (const name of ["Share", "Advanced", "Read it differently", "Keys"])
      await checkDialog(page, name);
    await button(page, "tracesift").click();
    await expect(recent(page)).toHaveCount(1);
    await check(page, "Start");
    await checkDialog(page, "Connect a device");
    await page.locator(".card").last().click();
    await judge(page, "bn", "1 bug · 1 benign");
    await checkDialog(page, "Change segments");
    for (const tab of ["Anomalies", "Map", "Events"]) {
      await button(page, tab).click();
      await check(page, tab);
    }
    await button(page, "tracesift").click();
    await page.locator(".card", { hasText: "controller" }).click();
    await page.getByRole("option").filter({ hasText: "medium value" }).click();
    await page.keyboard.type("b");
    await checkDialog(page, "Verdicts");
    for (const name of ["Log", "Templates", "Bad beside good"]) {
      await button(page, name).click();
      await check(page, name);
    }
  });
}

test("the keyboard alone reaches a suspect, another tab, the search and the keys", async ({
  page,
}) => {
  await page.goto("./");
  await page.locator(".card").first().press("Enter");
  const selected = page.getByRole("option", { selected: true });
  await expect(selected).toHaveAttribute("aria-posinset", "1");
  await settled(page);
  await page.keyboard.press("j");
  await expect(selected).toHaveAttribute("aria-posinset", "2");
  await page.keyboard.press("ArrowDown");
  await expect(selected).toHaveAttribute("aria-posinset", "3");
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowRight");
  await expect(page.getByRole("separator")).toHaveAttribute("aria-valuenow", "35");
  await page.keyboard.type("/main\n");
  await expect(page.getByRole("option").first()).toContainText("main");
  await page.keyboard.press("2");
  await expect(page.getByRole("heading", { name: "Behavior graph" })).toBeVisible();
  await settled(page);
  for (const key of ["l", "Escape", "?"]) await page.keyboard.press(key);
  await expect(page.getByRole("dialog", { name: "Keys" })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("listbox")).toBeFocused();
  await page.keyboard.press("t");
  await saved(page);
  await page.reload();
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
});
