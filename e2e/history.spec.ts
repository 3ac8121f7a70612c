import { expect } from "@playwright/test";
import { download } from "./support/download.ts";
import { test } from "./support/test.ts";

// Naming the fleet starts it.
test.beforeEach(({ fleet: _ }) => {});

test("a query's charts follow the present, zoom, take an overlay, a time zone and a note", async ({ page }) => {
  await page.goto("/queries?cluster=shop&sort=calls&from=now-1m");
  await page.getByRole("table", { name: "Queries" }).getByRole("link").first().click();
  await expect(page).toHaveURL(/queries\/\d+/);
  const chart = page.getByRole("slider", { name: "Calls over time" });
  const figure = page.getByRole("figure").filter({ has: chart });
  const line = figure.locator("svg g path").last();

  await test.step("live tail", async () => {
    await expect(line).not.toHaveAttribute("d", await line.getAttribute("d"), { timeout: 30_000 });
  });

  await test.step("overlay", async () => {
    await page.getByRole("button", { name: "Overlay" }).click();
    await page.getByRole("textbox", { name: "Earlier by" }).fill("10s");
    await page.getByRole("button", { name: "Apply" }).click();
    await expect(figure.locator("path[stroke-dasharray]").first()).toHaveAttribute("d", /^M\d/, { timeout: 30_000 });
  });

  await test.step("drag to zoom", async () => {
    await chart.scrollIntoViewIfNeeded();
    const { x, y, width } = await chart.boundingBox();
    await page.mouse.move(x + width / 2, y + 20);
    await page.mouse.down();
    await page.mouse.move(x + width - 1, y + 20, { steps: 3 });
    await page.mouse.up();
    await expect(page.getByRole("button", { name: "Live" })).toHaveAttribute("aria-pressed", "false");
    await expect(page).toHaveURL(/to=\d{4}/);
    const { searchParams } = new URL(page.url());
    const spanS = (Date.parse(searchParams.get("to")) - Date.parse(searchParams.get("from"))) / 1000;
    expect(Math.abs(spanS - 32)).toBeLessThan(6);
  });

  await test.step("time zone", async () => {
    const toMs = Date.parse(new URL(page.url()).searchParams.get("to"));
    const range = page.getByRole("button", { name: /^Time range/ });
    await range.click();
    await page.getByRole("combobox", { name: "Time zone" }).selectOption("Asia/Tokyo");
    await page.keyboard.press("Escape");
    await expect(range).toContainText(new Date(toMs + 9 * 3_600_000).toISOString().slice(11, 16));
    await expect(figure).toContainText("UTC+9");
  });

  await test.step("note", async () => {
    await page.getByRole("button", { name: "Add note" }).click();
    await page.getByRole("textbox", { name: "Note" }).fill("=1+1 deployed");
    await page.getByRole("button", { name: "Save note" }).click();
    const row = page.getByRole("row", { name: /deployed/ });
    await expect(row).toBeVisible();
    expect(await download(page, "Export the changes as CSV")).toContain(`"'=1+1 deployed"`);
    await row.getByRole("button", { name: "Remove note" }).click();
    await expect(row).toBeHidden();
  });
});

test("a node's charts export as CSV", async ({ page }) => {
  await page.goto("/fleet?cluster=shop");
  await page.getByRole("link", { name: "proxysql-1" }).first().click();
  await expect(page.getByRole("slider").first()).toBeVisible();
  const [header, ...rows] = (await download(page, "Export the charts as CSV")).trim().split("\r\n");
  const column = header.split(",").findIndex((name) => name.includes("Connections"));
  expect(rows.some((row) => Number(row.split(",")[column]) > 0)).toBe(true);
});
