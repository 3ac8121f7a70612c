import { ADMIN } from "@cachedeck/cli/testing/product";
import { expect } from "@playwright/test";
import { expectAccessible } from "./support/accessible.ts";
import { test } from "./support/test.ts";

test("a rule is added, turned off and removed, and a silence is added and ended", async ({ page }) => {
  await page.goto("/alerts/rules");
  await page.getByRole("button", { name: "Add rule" }).click();
  await page.getByLabel("Name").fill("Floor of 57");
  await page.getByLabel("Percent").fill("57");
  await expect(page.getByRole("region", { name: "Preview" })).toContainText(/last week|no cache/);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Save rule" }).click();
  const rule = page.getByRole("row", { name: /Floor of 57/ });
  await expect(rule).toContainText("Hit ratio under 57% for 5m");
  await rule.getByRole("button").click();
  await page.getByRole("menuitem", { name: "Turn off" }).click();
  await expect(rule).toContainText("Off");
  await rule.getByRole("button").click();
  await page.getByRole("menuitem", { name: "Remove" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await expect(rule).toBeHidden();

  await page.getByRole("link", { name: "Silences" }).click();
  await page.getByRole("button", { name: "Add silence" }).click();
  await page.getByLabel("Reason").fill("Planned upgrade");
  await page.getByRole("button", { name: "Silence", exact: true }).click();
  const silence = page.getByRole("row", { name: /Planned upgrade/ });
  await silence.getByRole("button", { name: "End now" }).click();
  await expect(silence).toBeHidden();
});

test("the test email arrives, and is listed as sent", async ({ page, mailpit }) => {
  await page.goto("/settings/mail");
  await page.getByRole("button", { name: "Send test" }).click();
  await expect(page.getByRole("row", { name: /Test message/ })).toContainText("Sent");
  expect((await mailpit.messages()).map(({ subject }) => subject)).toContain("[Cachedeck] Test message");
});

test("/metrics answers a token, and nobody else", async ({ product }) => {
  const url = `${product.url}/metrics`;
  expect((await fetch(url)).status).toBe(401);
  const response = await fetch(url, { headers: { authorization: `Bearer ${ADMIN.token}` } });
  expect(await response.text()).toMatch(/^cachedeck_control_replicas [1-9]/m);
});
