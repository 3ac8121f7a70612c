import { defineConfig } from "vitest/config";

const SOURCES = "{apps/*/src,packages/*/src,scripts}/**";

export default defineConfig({
  test: {
    // Most integration tests spend their time waiting for polls.
    maxWorkers: 4,
    projects: [
      {
        test: {
          name: "unit",
          include: [`${SOURCES}/*.test.ts`],
          exclude: ["**/*.int.test.ts"],
          testTimeout: 30_000,
        },
      },
      {
        test: {
          name: "integration",
          include: [`${SOURCES}/*.int.test.ts`],
          globalSetup: "packages/db/src/testing/global-setup.ts",
          testTimeout: 90_000,
          // The first run downloads MySQL and the other servers.
          hookTimeout: 300_000,
          expect: { poll: { timeout: 30_000 } },
        },
      },
    ],
  },
});
