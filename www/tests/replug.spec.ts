// Unplugging and replugging, through the browser's real Web Serial.

import { expect, test } from "@playwright/test";
import { withPseudoPort } from "./pseudo-port";
import {
  ADDRESS,
  button,
  choose,
  downloaded,
  json,
  result,
  saved,
  scratch,
  tracesift,
} from "./support";

async function connect(page, opener) {
  await button(page, opener).click();
  await button(page, "Choose a port…").click();
  await expect(page.getByRole("dialog")).toBeHidden();
}

/** Sends rounds that all hold the point `mark`, and waits for them to be stored. */
async function print(page, board, mark) {
  const counted = async () =>
    parseInt((await page.locator(".counters").innerText()).replace(",", ""));
  const [before, text] = [await counted(), `1 ${mark} 9\n`.repeat(20)];
  board.line.stdin.write(text);
  await expect.poll(counted).toBe(before + text.length);
}

/** Each node of the downloaded capture with its marks and gaps, as in `11 gap 12`. */
async function nodes(page) {
  const text = tracesift("convert", await downloaded(page, "Download capture"));
  const found = new Map();
  for (const stretch of text.split("# thread ").slice(1)) {
    const name = stretch.split("\n", 1)[0];
    found.set(
      name,
      new Set([...(found.get(name) ?? []), ...(stretch.match(/(?<=^. )(\d\d|gap)$/gm) ?? [])]),
    );
  }
  return [...found.values()].map((marks) => [...marks].join(" ")).sort();
}

test("a board goes on as its node after a slow replug and after a reload", async () => {
  const { page, boards, ...bench } = await withPseudoPort(ADDRESS);
  const [board, port] = [boards[0], page.locator(".port")];
  try {
    await connect(page, "Connect a device");
    await print(page, board, 11);
    await bench.unplug(board);
    await expect(port).toContainText("unplugged");
    // Count the tries, to outlast any limit on them without timing anything.
    await page.evaluate(() => {
      const { open } = SerialPort.prototype;
      window.tries = 0;
      SerialPort.prototype.open = function (options) {
        window.tries++;
        return open.call(this, options);
      };
    });
    bench.announce(board);
    await expect(port).toContainText("cannot be opened yet");
    await page.waitForFunction(() => window.tries > 12);
    await bench.connect(board);
    await expect(port).toContainText("receiving");
    await print(page, board, 12);

    await saved(page);
    page.on("dialog", (leaving) => leaving.accept());
    await page.reload();
    await connect(page, "Add a port");
    await print(page, board, 13);
    await expect(page.locator(".counters")).toContainText("2 gaps");
    expect(await nodes(page)).toEqual(["11 gap 12 13"]);

    await choose(page, "Add a baseline", scratch("good", "1 11 9\n".repeat(200)));
    await expect(page.getByText("≠ Baseline.")).toBeVisible();
    const live = await result(page);
    const file = json("anomalies", await downloaded(page, "Download capture"));
    expect([file.groups, file.summary.baseline]).toEqual([live.groups, live.summary.baseline]);
  } finally {
    await bench.close();
  }
});

test("of two boards of one model, the page asks which came back", async () => {
  const { page, boards, ...bench } = await withPseudoPort(ADDRESS, 2);
  const ports = page.locator(".port");
  try {
    await connect(page, "Connect a device");
    await connect(page, "Add a port");
    await print(page, boards[0], 11);
    await print(page, boards[1], 21);
    // The browser lists ports in an order of its own, so see which node each board is.
    await bench.unplug(boards[0]);
    await expect(ports.filter({ hasText: "unplugged" })).toHaveCount(1);
    const name = await ports.filter({ hasText: "receiving" }).locator("strong").innerText();
    await bench.unplug(boards[1]);
    await expect(ports).toHaveText([/unplugged/, /unplugged/]);

    await bench.plug(boards[1]);
    await expect(page.getByRole("alert")).toContainText("Which is it?");
    await button(page, name).click();
    await expect(ports.filter({ hasText: "receiving" })).toContainText(name);
    await bench.plug(boards[0]);
    await expect(ports).toHaveText([/receiving/, /receiving/]);
    await print(page, boards[0], 12);
    await print(page, boards[1], 22);
    expect(await nodes(page)).toEqual(["11 gap 12", "21 gap 22"]);
  } finally {
    await bench.close();
  }
});
