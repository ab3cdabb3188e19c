import { expect, test } from "@playwright/test";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  MOTE,
  ROOT,
  button,
  drop,
  judge,
  openFiles,
  recent,
  rows,
  saved,
  scratch,
  settled,
} from "./support";

const RUNS =
  "# run a pass\n> f\n. pkg/fare.py:1\n# run b fail\n> f\n. pkg/fare.py:2\n# run c\n> f\n";
const notices = (page) => page.locator(".notices");
const strip = (page) => page.locator(".strip");

/** Drops a real folder or file, as the system's file manager would. */
async function dropPath(page, path) {
  await settled(page);
  const devtools = await page.context().newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await devtools.send("Input.dispatchDragEvent", { type, x: 400, y: 400, data });
}

test("a project's folder is source, whatever else lies in it", async ({ page }) => {
  const project = scratch("project");
  for (const [name, text] of Object.entries({
    "pkg/fare.py": "def f():\n    return night_rate\n",
    CHANGELOG: "One\nTwo\n",
    "docs/logo.svg": "<svg>\n</svg>\n",
    "tests/data/input.txt": "some\nwords\n",
    "old/results.csv": "a,fail\nb,pass\n",
  })) {
    mkdirSync(dirname(join(project, name)), { recursive: true });
    writeFileSync(join(project, name), text);
  }
  await openFiles(page, scratch("runs", RUNS));
  await button(page, "Lines").click();
  await dropPath(page, project);
  await expect(notices(page)).toContainText("Taken as the program's source");
  await expect(page.locator(".source .focus").first()).toContainText("night_rate");
  await expect(page.getByLabel("Title")).toHaveValue("runs");
  await expect(strip(page)).toContainText("3 runs (1 failing, 1 passing, 1 unlabelled)");
});

test("labels attach, also after a reload, and a README is refused", async ({ page }) => {
  await openFiles(page, scratch("runs", RUNS));
  await saved(page);
  await drop(page, { "README.md": "A project.\nIt has words.\n" });
  await expect(notices(page)).toContainText("README.md: it is not source code");
  await page.reload();
  await saved(page);
  await drop(page, { "labels.csv": "test,result\nc,fail\n" });
  await expect(strip(page)).toContainText("3 runs (2 failing, 1 passing)");
  await saved(page);
  await page.reload();
  await expect(strip(page)).toContainText("3 runs (2 failing, 1 passing)");
});

test("an ELF file names the functions of stored runs", async ({ page }) => {
  const recorded = join(ROOT, "tests/fixtures/read/recorded");
  await openFiles(page, join(recorded, "pie.txt"));
  await button(page, "Events").click();
  await saved(page);
  await page.reload();
  await expect(page.locator("main")).toContainText("> 0x");
  await dropPath(page, join(recorded, "pie.elf"));
  await expect(page.locator("main")).toContainText("> route");
});

test("names attach, or are opened with their trace", async ({ page }) => {
  const names = join(ROOT, "examples/recorded/wrong-ack.names.csv");
  await openFiles(page, MOTE);
  await judge(page, "b", "1 bug");
  await drop(page, { "points.csv": readFileSync(names, "utf8") });
  await expect(rows(page).first()).toContainText("ack");
  await judge(page, "", "1 bug");
  await openFiles(page, [MOTE, names]);
  await expect(rows(page).first()).toContainText("ack");
});

test("more traces are added only when asked, and labels stay on their runs", async ({ page }) => {
  await openFiles(page, scratch("runs", RUNS));
  await button(page, "Runs").click();
  await rows(page).nth(2).getByText("fail").click();
  await expect(strip(page)).toContainText("2 failing");
  const more = { "earlier.trace": "# run x pass\n> f\n# run y pass\n> f\n# run z pass\n> f\n" };
  await drop(page, more);
  await button(page, "Close").click();
  await expect(strip(page)).toContainText("3 runs");
  await drop(page, more);
  await button(page, "Add").click();
  await expect(strip(page)).toContainText("6 runs (2 failing, 4 passing)");
  await drop(page, more);
  await button(page, "Open as new").click();
  await expect(strip(page)).toContainText("3 runs (0 failing");
  await button(page, "tracesift").click();
  await expect(recent(page)).toHaveText([/3 runs/, /6 runs \(2 failing/]);
});

test("a pasted log opens", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto("./");
  await page.getByText("Find the bugs").click();
  await page.evaluate(() => navigator.clipboard.writeText("I (1) app: up\nI (2) app: down\n"));
  await page.keyboard.press("ControlOrMeta+V");
  await expect(strip(page)).toContainText("Device log");
});
