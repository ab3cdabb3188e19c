import { defineConfig } from "@playwright/test";
import { ADDRESS, CHROMIUM, PORT } from "./tests/support";

export default defineConfig({
  // Scripts need the same browser and server as tests, but measure or draw and prove nothing.
  projects: ["tests", "scripts"].map((name) => ({ name, testDir: name })),
  timeout: 120_000,
  expect: { timeout: 30_000 },
  workers: 1,
  reporter: "list",
  use: { baseURL: ADDRESS, launchOptions: CHROMIUM, viewport: { width: 1440, height: 900 } },
  // The plainest static host there is, with the site under a prefix.
  webServer: {
    command: `python3 -m http.server ${PORT} --bind 127.0.0.1`,
    url: ADDRESS,
    stderr: "ignore",
  },
});
