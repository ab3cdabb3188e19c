import { expect, test } from "@playwright/test";
import { createServer } from "node:http";
import { ADDRESS, button, rows } from "./support";

/** The site behind a server of the test's own, which can be made to go wrong. */
async function visit(page) {
  const host = { fault: undefined };
  const server = createServer(async (request, response) => {
    if (host.fault) return host.fault(response);
    const answer = await fetch(new URL(`.${request.url}`, ADDRESS));
    response.writeHead(answer.status, { "Content-Type": answer.headers.get("Content-Type") });
    response.end(Buffer.from(await answer.arrayBuffer()));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  page.on("close", () => (server.closeAllConnections(), server.close()));
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  return host;
}

test("the tab of a first visit goes on offline, with samples, graph and plots", async ({
  page,
}) => {
  const host = await visit(page);
  host.fault = (response) => response.destroy();
  await page.locator(".card").first().click();
  await expect(rows(page).first()).toBeVisible();
  await button(page, "Behavior graph").click();
  await expect(page.locator("main svg text").first()).toBeVisible();
  await button(page, "Classifier").click();
  await expect(page.locator(".uplot").first()).toBeVisible();
});

for (const [name, fault] of Object.entries({
  "is gone": (response) => response.destroy(),
  "answers 502": (response) => response.writeHead(502).end("Bad Gateway"),
  hangs: () => {},
  "hangs half way": (response) =>
    response.writeHead(200, { "Content-Type": "text/html" }).write("<"),
})) {
  test(`the kept page is used when the server ${name}`, async ({ page }) => {
    (await visit(page)).fault = fault;
    await page.reload();
    await page.locator(".card").last().click();
    await expect(rows(page).first()).toBeVisible();
  });
}
