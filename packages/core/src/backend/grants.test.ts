import { expect, test } from "vitest";
import { monitoringGrants } from "./grants.ts";

test.each(["MySQL", "MariaDB"])("an observe-only %s account can change nothing", (product) => {
  const grants = monitoringGrants({ product, user: "watch", observeOnly: true, manageQueryCache: true });
  expect(grants).toContain("GRANT SELECT ON performance_schema.* TO `watch`@`%`;");
  expect(grants).not.toMatch(/UPDATE|SUPER|RELOAD/);
});

test("SUPER is granted only on request", () => {
  expect(monitoringGrants({ product: "MariaDB", user: "watch" })).not.toContain("SUPER");
});
