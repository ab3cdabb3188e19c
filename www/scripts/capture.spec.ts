// Sends 20 MB through the real Web Serial at ten times 921,600 baud, while the ranking runs.

import { expect, test } from "@playwright/test";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { withPseudoPort } from "../tests/pseudo-port";
import { ADDRESS, MOTE, button, downloaded, scratch, tracesift } from "../tests/support";

const BYTES_PER_SECOND = (10 * 921_600) / 10;
const TICK_MS = 10;

test("capture", async () => {
  const round = gunzipSync(readFileSync(MOTE));
  const bytes = Buffer.concat(Array(Math.ceil(20e6 / round.length)).fill(round));
  const { page, device, close } = await withPseudoPort(ADDRESS);
  await button(page, "Connect a device").click();
  await button(page, "Choose a port…").click();
  await page.getByText("receiving").waitFor();
  await page.evaluate(() => {
    window.rankings = new Set();
    const note = () => window.rankings.add(document.querySelector(".strip p").textContent);
    new MutationObserver(note).observe(document, { subtree: true, characterData: true });
  });

  // A pseudo-terminal waits where a real line would overrun, so the wait is measured too.
  let [sent, backlog] = [0, 0];
  const began = performance.now();
  while (sent < bytes.length) {
    const due = Math.floor(((performance.now() - began) / 1000) * BYTES_PER_SECOND);
    backlog = Math.max(backlog, device.stdin.writableLength);
    device.stdin.write(bytes.subarray(sent, (sent = due)));
    await sleep(TICK_MS);
  }
  await expect(page.locator(".counters")).toContainText(
    `${bytes.length.toLocaleString("en-US")} bytes`,
  );
  const seconds = (performance.now() - began) / 1000;
  const rankings = await page.evaluate(() => window.rankings.size);

  const points = (file) => tracesift("convert", file).replace(/^[^.].*\n/gm, "");
  const captured = points(await downloaded(page, "Download capture"));
  await close();
  expect(captured === points(scratch("sent", bytes)), "every event arrived, in order").toBe(true);
  console.log(
    `${bytes.length} bytes in ${seconds.toFixed(1)} s, none lost; ${rankings} rankings; longest backlog ${backlog} bytes`,
  );
});
