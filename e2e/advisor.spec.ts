import { expect } from "@playwright/test";
import { expectAccessible } from "./support/accessible.ts";
import { test } from "./support/test.ts";

const FIRST_FORECASTS = { timeout: 90_000, intervals: [1000] };

test("the advisor ranks queries, forecasts one, creates the chosen caches and explains one that misses", async ({
  page,
  product: { api },
  fleet,
}) => {
  test.setTimeout(240_000);
  const { name } = fleet.clusters[0];
  const forecast = async () =>
    (await api("GET", `/clusters/${name}/queries`, { sort: "opportunity", verdict: "safe" })).items.filter(
      ({ opportunity }) => opportunity,
    );
  const scatteredOf = (rows) => rows.findLast(({ opportunity }) => opportunity.hitRatio < 0.1);
  await expect
    .poll(async () => {
      const rows = await forecast();
      return rows.filter(({ opportunity }) => opportunity.hitRatio > 0.3).length >= 3 && Boolean(scatteredOf(rows));
    }, FIRST_FORECASTS)
    .toBe(true);
  // Cached first, so that its misses add up during the other steps.
  const scattered = scatteredOf(await forecast());
  await api("PUT", `/queries/${scattered.id}/cache`, { ttl: "1s" });

  await test.step("Queries sorts by what a cache would free", async () => {
    await page.goto(`/queries?cluster=${name}`);
    await page.getByRole("button", { name: "Would free" }).click();
    await expect(page).toHaveURL(/sort=opportunity/);
    const savings = page.getByTitle(/^Forecast: \S+ hits/);
    await expect(async () => {
      // Rows hold still while their figures change.
      for (const again of await page.getByRole("button", { name: "Sort again" }).all())
        await again.click({ timeout: 2000 });
      const cores = (await savings.allTextContents()).slice(0, 3).map(Number.parseFloat);
      expect(cores[2]).toBeGreaterThan(0);
      expect(cores).toEqual(cores.toSorted((a, b) => b - a));
    }).toPass({ timeout: 30_000 });
  });

  await test.step("a query's forecast starts at the suggested TTL, and follows the slider", async () => {
    await page.goto(`/queries/${(await forecast())[0].id}`);
    const region = page.getByRole("region", { name: "Forecast" });
    const slider = region.getByRole("slider", { name: "TTL to forecast" });
    const suggestion = region.getByRole("button", { name: /^Suggested: / });
    const isAtSuggestion = async () =>
      (await suggestion.textContent()) === `Suggested: ${await slider.getAttribute("aria-valuetext")}`;
    await expect.poll(isAtSuggestion).toBe(true);
    await expect(region).toContainText(/Hit ratio.*% \(\d+–\d+%\).*CPU saved.*cores/);
    await expectAccessible(page);
    await slider.press("End");
    await expect(region).toContainText("a read may be 10m old. That is past this cluster's limit of 1m.");
    await suggestion.click();
    await expect.poll(isAtSuggestion).toBe(true);
  });

  await test.step("Overview creates the chosen caches in one step, and Undo removes them", async () => {
    const cachedIds = async () =>
      (await api("GET", `/clusters/${name}/caches`)).items
        .filter(({ id, cache }) => id !== scattered.id && cache.wanted === "on")
        .map(({ id }) => id)
        .sort();
    await page.goto(`/?cluster=${name}`);
    const table = page.getByRole("table", { name: "Best next caches" });
    const ticked = table.getByRole("checkbox", { checked: true });
    await table.hover();
    await expect(ticked.nth(2)).toBeVisible();
    while ((await ticked.count()) > 2) await ticked.first().click();
    await expect(page.getByText(/^These 2 caches would free <?[\d.]+ cores/)).toBeVisible();
    const links = await table
      .getByRole("row")
      .filter({ has: page.getByRole("checkbox", { checked: true }) })
      .getByRole("link")
      .all();
    const chosen = await Promise.all(links.map(async (link) => Number(/\d+/.exec(await link.getAttribute("href")))));
    await page.getByRole("button", { name: "Create 2 caches" }).click();
    await expect.poll(cachedIds).toEqual(chosen.sort());
    await page.getByRole("button", { name: "Undo" }).click();
    await expect.poll(cachedIds).toEqual([]);
  });

  await test.step("a cache that misses says why, beside what was expected of it", async () => {
    await page.goto(`/queries/${scattered.id}`);
    await expect(page.getByText(/asked for values that no earlier one had/)).toBeVisible({ timeout: 60_000 });
    await expect(page.getByText("otherwise remove the cache")).toBeVisible();
    await expect(page.getByText(/^<?[\d.]+% hits \(\d+–\d+%\)/)).toBeVisible();
  });
  await api("DELETE", `/queries/${scattered.id}/cache`);
});
