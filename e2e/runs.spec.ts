import { TRIAL_ACCOUNT } from "@cachedeck/lab/servers/accounts";
import { expect } from "@playwright/test";
import { expectAccessible } from "./support/accessible.ts";
import { test } from "./support/test.ts";

test("a pasted run and an uploaded one stand side by side", async ({ page }) => {
  await page.goto("/runs");
  const dialog = page.getByRole("dialog", { name: "Import a run" });
  await page.getByRole("button", { name: "Import a run" }).click();
  await dialog.getByLabel("Output").fill("\n1,234 msec task-clock");
  await expect(dialog.getByRole("alert")).toContainText("Line 2");
  await dialog
    .getByLabel("Output")
    .fill("181.000.000 cycles 163.000.000 instructions 6,006600000 seconds time elapsed");
  await dialog.getByLabel("Name").fill("pasted");
  await dialog.getByRole("button", { name: "Save run" }).click();
  await expect(dialog).toBeHidden();

  await page.getByRole("button", { name: "Import a run" }).click();
  await dialog.locator("input[type=file]").setInputFiles("packages/core/src/runs/fixtures/sysbench-1.0.txt");
  await dialog.getByRole("button", { name: "Save run" }).click();
  await expect(dialog).toBeHidden();

  const figures = page.getByRole("table", { name: "Figures" });
  await expect(figures.getByRole("row", { name: /^Elapsed/ })).toContainText("0.5×");
  await expect(figures.getByRole("row", { name: /^Instructions per cycle/ })).toContainText("0.90");
  await expect(page.getByRole("slider", { name: "Throughput over time" })).toBeVisible();
  await expectAccessible(page);
});

test("a query is tried with sample values", async ({ page, product, fleet }) => {
  const path = `/clusters/${fleet.clusters[0]?.name}/queries`;
  const find = async () =>
    (await product.api<{ items: { id: number }[] }>("GET", path, { search: "FROM pages WHERE slug" })).items[0]?.id;
  await expect.poll(find).toBeDefined();
  await product.api("PUT", "/clusters/shop/trial-account", { ...TRIAL_ACCOUNT });
  await page.goto(`/queries/${await find()}`);
  const section = page.getByRole("region", { name: "Try this query" });
  await section.getByLabel("Value 1").fill("about");
  await section.getByRole("button", { name: "Run trial" }).click();
  await expect(section.getByText("Cached result matches")).toBeVisible();
  await expect(section.getByRole("table", { name: "Plan" })).toContainText("PRIMARY");
  await expectAccessible(page);
});
