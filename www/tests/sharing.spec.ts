import { expect, test } from "@playwright/test";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import {
  ADDRESS,
  MOTE,
  ROOT,
  SUITE,
  button,
  choose,
  downloaded,
  json,
  judge,
  openFiles,
  result,
  rows,
  scratch,
  settled,
} from "./support";

const recipients = [];
test.afterEach(() => Promise.all(recipients.splice(0).map((context) => context.close())));

async function fresh(browser, link) {
  recipients.push(await browser.newContext());
  const page = await recipients.at(-1).newPage();
  await page.goto(link);
  return page;
}

test("a copied link reproduces the ranking and verdicts, and can be shared on", async ({
  page,
  browser,
}) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await openFiles(page, MOTE);
  await judge(page, "bnb", "2 bugs · 1 benign");
  await page.getByLabel("Title").fill("<b>Ack</b> race");
  await button(page, "Share").click();
  await settled(page);
  await button(page, "Copy link").click();
  await expect(page.getByText("Copied.")).toBeVisible();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await page.keyboard.press("Escape");

  const recipient = await fresh(browser, link);
  await expect(recipient.getByRole("status")).toContainText("Reproduced");
  await expect(recipient.getByLabel("Title")).toHaveValue("<b>Ack</b> race");
  await expect(recipient.locator(".headline h2")).toHaveText(
    await page.locator(".headline h2").innerText(),
  );
  await settled(recipient);
  await expect(recipient.getByText("Raw lines")).toBeHidden();
  const sent = await result(page);
  expect(await result(recipient)).toEqual(sent);
  expect(json("open", link)).toEqual(sent);

  await judge(recipient, "n", "2 bugs · 2 benign");
  expect(json("open", await downloaded(recipient, "Save"))).toEqual(await result(recipient));
});

test("links and bundles from the command line reproduce", async ({ page, browser }) => {
  for (const command of [
    ["anomalies", MOTE],
    ["suspects", SUITE],
    ["backtrace", "--method", "boost", SUITE],
  ]) {
    const bundle = scratch("saved.tracesift");
    const { link, ...printed } = json(...command, "--link", "--page", ADDRESS, "--save", bundle);
    await openFiles(page, bundle);
    for (const opened of [page, await fresh(browser, link)]) {
      await expect(opened.getByRole("status").first()).toContainText("Reproduced");
      expect(await result(opened)).toEqual(printed);
    }
  }
});

test("a link of an earlier result says so, and still shows its data and verdicts", async ({
  page,
}) => {
  const bundle = readFileSync(join(ROOT, "tests/fixtures/bundles/version-1.tracesift"));
  await page.goto(`./#a=${bundle.toString("base64url")}`);
  await expect(page.getByRole("status")).toContainText("computes a different result");
  await expect(page.locator(".tally")).toContainText("1 bug");
});

test("a cut link says that it is damaged", async ({ page }) => {
  await page.goto(json("anomalies", MOTE, "--link", "--page", ADDRESS).link.slice(0, -40));
  await expect(page.getByRole("status")).toContainText("damaged");
});

test("a hosted bundle is fetched only when asked for, and only if its hash is right", async ({
  page,
}) => {
  const bundle = scratch("hosted.tracesift");
  let [requests, suffix] = [0, ""];
  const host = createServer((_, response) => {
    requests++;
    response.setHeader("Access-Control-Allow-Origin", "*");
    response.end(Buffer.concat([readFileSync(bundle), Buffer.from(suffix)]));
  });
  await new Promise((listening) => host.listen(0, "127.0.0.1", listening));
  const url = `http://127.0.0.1:${host.address().port}/hosted`;
  const { link } = json("anomalies", MOTE, "--save", bundle, "--hosted-at", url, "--page", ADDRESS);

  await page.goto(link);
  await button(page, "Cancel").click();
  expect(requests).toBe(0);
  suffix = "altered";
  await page.reload();
  await button(page, "Fetch").click();
  await expect(page.getByRole("status")).toContainText("not the one that the link was made for");
  suffix = "";
  await page.reload();
  await button(page, "Fetch").click();
  await expect(page.getByRole("status")).toContainText("Reproduced");
  host.close();
});

test("nothing is asked of another origin, and injected script does not run", async ({
  page,
  context,
}) => {
  const requests = [];
  context.on("request", (request) => requests.push(request));
  await openFiles(page, SUITE);
  for (const tab of ["Behavior graph", "Precision boost", "Anomalies", "Suspects"]) {
    await button(page, tab).click();
    await result(page);
  }
  expect(requests.length).toBeGreaterThan(2);
  const foreign = requests.filter(
    (it) =>
      !it.url().replace("blob:", "").startsWith(new URL(ADDRESS).origin) || it.method() !== "GET",
  );
  expect(foreign.map((request) => request.url())).toEqual([]);
  const outcome = await page.evaluate(() => {
    const script = Object.assign(document.createElement("script"), { text: "window.ran = true" });
    document.head.append(script);
    return window.ran
      ? "ran"
      : new Promise((refused) => {
          document.addEventListener("securitypolicyviolation", (it) =>
            refused(it.effectiveDirective),
          );
        });
  });
  expect(outcome).toBe("script-src-elem");
});

test("a note typed just before Share or Save goes, and the one it replaced does not", async ({
  page,
  browser,
}) => {
  await openFiles(page, MOTE);
  await judge(page, "eblame the intern\n", "0 bugs");
  await judge(page, "b", "1 bug");
  await rows(page).filter({ hasText: "intern" }).click();
  await expect(page.getByLabel("Note")).toHaveValue("blame the intern");
  await page.getByLabel("Note").fill("a race");
  await button(page, "Share").click();
  const shared = page.getByRole("group", { name: "The shared text" });
  await expect(shared).toContainText("a race");
  await expect(shared).not.toContainText("intern");
  const recipient = await fresh(browser, await page.getByLabel("Link").inputValue());
  await expect(recipient.getByLabel("Note")).toHaveValue("a race");
  await judge(recipient, "u", "0 bugs");
  await expect(recipient.getByLabel("Note")).toHaveValue("");

  await page.keyboard.press("Escape");
  await page.getByLabel("Title").fill("fw v1.2 soak");
  await page.getByLabel("Note").fill("a race in the ack");
  const bundle = await downloaded(page, "Save");
  expect(bundle).toMatch(/fw v1\.2 soak\.tracesift$/);
  const noted = json("open", bundle).groups.filter((group) => group.note);
  expect(noted.map((group) => [group.answer, group.note])).toEqual([["bug", "a race in the ack"]]);
});

test("Share lists the text that will go, and raw lines only once they are ticked", async ({
  page,
}) => {
  const round = (_, n) => `I (${n}0) app: wake\nI (${n}5) pump: level ${7000 + n}\n`;
  await openFiles(page, scratch("cellar.log", Array.from({ length: 300 }, round).join("")));
  await button(page, "Share").click();
  const shared = page.getByRole("group", { name: "The shared text" });
  await expect(shared).toContainText(/cellar\.log.*pump: level/s);
  await page.getByLabel("Search the shared text").fill("(2995)");
  await expect(shared).toContainText("No text in it holds that");
  await page.getByLabel("Include raw log lines").check();
  await expect(shared).toContainText("I (2995) pump: level 7299");
});

test("the single file works from disk", async ({ page }) => {
  await page.goto(
    pathToFileURL(scratch("alone.html", readFileSync(join(ROOT, "www/dist/tracesift.html")))).href,
  );
  await page.locator(".card").first().click();
  await expect(page.locator(".source .focus").first()).toBeVisible();
  await button(page, "tracesift").click();
  await choose(page, "Open files", MOTE);
  await judge(page, "b", "1 bug");
});
