import { defineConfig } from "@playwright/test";

const OWN_CONSOLE = ["journey.spec.ts", "faults/*.spec.ts"];

export default defineConfig({
  testDir: "e2e",
  globalSetup: "./e2e/support/find-chromium.ts",
  // The specs that share one console take one worker. Those that start their own mostly wait, on the other.
  workers: 2,
  projects: [
    { name: "own console", testMatch: OWN_CONSOLE, workers: 1 },
    { name: "shared console", testIgnore: OWN_CONSOLE, workers: 1 },
  ],
  timeout: 120_000,
  expect: { timeout: 30_000 },
  forbidOnly: Boolean(process.env.CI),
  // A test that needs its retry is reported as flaky.
  retries: process.env.CI ? 1 : 0,
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 30_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: process.env.CHROMIUM_BIN, args: ["--disable-gpu", "--disable-quic"] },
  },
});
