// Playwright drives only its own build of Firefox, so this one test uses Puppeteer.

import { expect, test } from "@playwright/test";
import puppeteer from "puppeteer-core";
import { ADDRESS, MOTE, SUITE, json, onPath } from "./support";

test("samples, files and links work in Firefox", async () => {
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: onPath("firefox-esr", "firefox"),
    // The test's own limit is the only one.
    timeout: 0,
  });
  const visit = async (address) => {
    const page = await browser.newPage();
    page.setDefaultTimeout(0);
    await page.goto(address);
    return page;
  };
  const text = async (page, selector) =>
    (await page.waitForSelector(selector)).evaluate((it) => it.textContent);
  try {
    const sample = await visit(ADDRESS);
    await (await sample.waitForSelector(".card")).click();
    expect(await text(sample, "[role=option]")).toContain(
      json("suspects", SUITE).functions[0].name,
    );

    const file = await visit(ADDRESS);
    await file.waitForSelector(".card");
    await file.evaluate(() => {
      // The real chooser would stay open.
      HTMLInputElement.prototype.click = () => {};
    });
    await file.click(".drop .primary");
    await (await file.waitForSelector("input[type=file]")).uploadFile(MOTE);
    expect(await text(file, ".strip")).toContain("Sequence file");

    const linked = await visit(json("anomalies", MOTE, "--link", "--page", ADDRESS).link);
    expect(await text(linked, ".notice")).toContain("Reproduced");
  } finally {
    await browser.close();
  }
});
