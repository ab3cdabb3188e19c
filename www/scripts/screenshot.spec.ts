// Draws the README's picture.

import { test } from "@playwright/test";
import { join } from "node:path";
import { ROOT, saved } from "../tests/support";

test.use({ viewport: { width: 1440, height: 860 } });

test("screenshot", async ({ page }) => {
  await page.goto("./");
  await page.locator(".card").first().click();
  await page
    .getByText(/^boost /)
    .first()
    .waitFor();
  await page.locator(".sides").waitFor();
  await saved(page);
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(ROOT, "docs/screenshot.png") });
});
