import { expect, type Locator, type Page } from "@playwright/test";
import { expectAccessible } from "./support/accessible.ts";
import { download } from "./support/download.ts";
import { test } from "./support/test.ts";

/** Opens Queries on the one query whose text has `search`. */
async function findRow(page: Page, search: string): Promise<Locator> {
  await page.goto(`/queries?${new URLSearchParams({ cluster: "shop", search })}`);
  const rows = page.getByRole("table", { name: "Queries" }).getByRole("row").filter({ hasText: search });
  await expect(rows).toHaveCount(1);
  return rows;
}

async function choose(page: Page, menu: Locator, item: string): Promise<void> {
  await menu.click();
  await page.getByRole("menuitem", { name: item, exact: true }).click();
}

// Naming the fleet starts it.
test.beforeEach(({ fleet: _ }) => {});

test.afterEach(async ({ product }) => {
  const { items } = await product.api<{ items: { id: number }[] }>("GET", "/clusters/shop/caches");
  for (const { id } of items) await product.api("DELETE", `/queries/${id}/cache`);
});

test("an unsafe query says why, and a doubtful one is cached once its risk is accepted", async ({ page }) => {
  const locking = await findRow(page, "FOR UPDATE");
  await expect(locking.getByRole("button", { name: "Create cache" })).toBeDisabled();
  await locking.getByRole("button", { name: "Unsafe" }).click();
  await expect(page.getByRole("dialog", { name: "Verdict" })).toContainText("locking-read");

  const row = await findRow(page, "ends_at > NOW");
  await choose(page, row.getByRole("button", { name: "Choose a TTL" }), "30s");
  const dialog = page.getByRole("dialog", { name: "Cache with caution" });
  await expect(dialog.getByRole("button", { name: "Create cache" })).toBeDisabled();
  await dialog.getByRole("button", { name: "Statements for each node" }).click();
  await expect(dialog).toContainText("mysql_query_rules");
  await expectAccessible(page);
  for (const risk of await dialog.getByRole("checkbox", { name: /^Accept/ }).all()) await risk.check();
  await dialog.getByRole("button", { name: "Create cache" }).click();
  await expect(row.getByRole("button", { name: "Change TTL, now 30s" })).toBeVisible();
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(row.getByRole("button", { name: "Create cache" })).toBeVisible();
});

test("a canary is widened, retuned, repaired after a hand edit, and compared", async ({ page, fleet }) => {
  const row = await findRow(page, "AS sold");
  await expect(row.getByRole("button", { name: "Safe", exact: true })).toBeVisible();
  await choose(page, row.getByRole("button", { name: "Choose a TTL" }), "More options…");
  const dialog = page.getByRole("dialog", { name: "New cache" });
  await dialog.getByRole("radio", { name: "Only some" }).click();
  await dialog.getByRole("radio", { name: "After" }).click();
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Create cache" }).click();
  await expect(row).toContainText("Serving");
  await row.getByRole("link").click();

  const panel = page.getByRole("region", { name: "Cache", exact: true });
  const nodes = panel.getByRole("list", { name: "Nodes" }).getByRole("listitem");
  await expect(nodes).toHaveCount(1);
  await expect(panel).toContainText("Expires");
  await panel.getByRole("button", { name: "Widen to every node" }).click();
  await expect(nodes).toHaveText([/Serving/, /Serving/]);

  await panel.getByRole("button", { name: "Change TTL, now 5s" }).click();
  const ttl = page.getByRole("textbox", { name: "TTL", exact: true });
  await ttl.fill("45");
  await ttl.press("Enter");
  await expect(page.getByText('"45" needs a unit')).toBeVisible();
  await ttl.fill("45s");
  await ttl.press("Enter");
  await expect(panel).toContainText("Up to 45s");
  await expect(nodes).toHaveText([/Warming|Serving/, /Warming|Serving/]);

  const [proxy] = fleet.shop.proxies;
  await proxy?.admin(
    "UPDATE mysql_query_rules SET cache_ttl = 9000 WHERE cache_ttl > 0",
    "LOAD MYSQL QUERY RULES TO RUNTIME",
    "SAVE MYSQL QUERY RULES TO DISK",
  );
  await expect(panel).toContainText("Drift");
  await expectAccessible(page);
  await panel.getByRole("button", { name: "Repair on proxysql-1" }).click();
  await expect(panel).not.toContainText("Drift");

  await choose(page, panel.getByRole("button", { name: "Cache actions" }), "Flush…");
  await expect(page.getByText(/This empties every cache on proxysql-1\S*, proxysql-2/)).toBeVisible();
  await page.getByRole("button", { name: "Flush every cache" }).click();
  await expect(page.getByRole("dialog", { name: "Flush cache" })).toBeHidden();

  await page
    .getByRole("row", { name: /Cache created/ })
    .getByRole("link", { name: "Before and after" })
    .first()
    .click();
  await expect(page.getByRole("table", { name: "Before and after" })).toBeVisible();
  await page.getByRole("button", { name: "Save…" }).click();
  await page.getByRole("textbox", { name: "Name" }).fill("Best sellers <b>cached</b>");
  await page.getByRole("button", { name: "Save comparison" }).click();
  await expect(page.getByRole("heading", { name: "Best sellers <b>cached</b>" })).toBeVisible();
  expect(await download(page, "Export the comparison as CSV")).toContain("AS sold");
  await page.getByRole("button", { name: "Delete…" }).click();
  await page.getByRole("button", { name: "Delete comparison" }).click();
  await expect(page).not.toHaveURL(/saved=/);
});

test("many caches are made at once, and all paused in an incident", async ({ page }) => {
  await page.goto("/queries?cluster=shop&verdict=safe&account=storefront&sort=calls");
  const boxes = page.getByRole("checkbox", { name: /^Select query/ });
  for (const index of [0, 1]) await boxes.nth(index).check();
  expect(await download(page, "Export the queries as CSV")).toContain("storefront");
  const selection = page.getByRole("region", { name: "Selection" });
  await selection.getByRole("button", { name: "Create caches…" }).click();
  await page.getByRole("button", { name: "1m", exact: true }).click();
  await expect(page.getByText("2 caches set to TTL 1m")).toBeVisible();

  await page.getByRole("link", { name: "Caches", exact: true }).click();
  const rows = page.getByRole("table", { name: "Caches", exact: true }).locator("tbody tr");
  await page.getByRole("button", { name: "Pause all caches" }).click();
  await page.getByRole("button", { name: "Pause all", exact: true }).click();
  await expect(rows).toHaveText([/Paused/, /Paused/]);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Resume all" }).click();
  await expect(rows).toHaveText([/Warming|Serving/, /Warming|Serving/]);

  await page.getByRole("checkbox", { name: "Select all" }).check();
  await selection.getByRole("button", { name: "Remove" }).click();
  await expect(page.getByText("No caches yet")).toBeVisible();
});

test("someone else's cache is listed, and adopted", async ({ page, product, fleet }) => {
  await (await findRow(page, "AS sold")).getByRole("link").click();
  await expect(page).toHaveURL(/queries\/\d+/);
  const { variants } = await product.api<{ variants: { digest: string }[] }>("GET", new URL(page.url()).pathname);
  await fleet.shop.proxies[0]?.admin(
    `INSERT INTO mysql_query_rules (rule_id, active, digest, cache_ttl) VALUES (50, 1, '${variants[0]?.digest}', 7000)`,
    "LOAD MYSQL QUERY RULES TO RUNTIME",
    "SAVE MYSQL QUERY RULES TO DISK",
  );
  await page.goto("/caches?cluster=shop");
  await page.getByRole("table", { name: "Other people's caches" }).getByRole("button", { name: "Adopt" }).click();
  await page.getByRole("button", { name: "Adopt cache" }).click();
  await expect(page.getByRole("button", { name: "Change TTL, now 7s" })).toBeVisible();
  await expect(page.getByRole("table", { name: "Other people's caches" })).toBeHidden();
});

test("a cluster with no node leads to connecting one, and an observe-only one has no controls", async ({
  page,
  product,
}) => {
  await product.api("POST", "/clusters", { name: "empty" });
  for (const path of ["/", "/queries", "/caches", "/compare"]) {
    await page.goto(`${path}?cluster=empty`);
    await expect(page.getByRole("link", { name: "Connect a proxy" })).toHaveAttribute(
      "href",
      "/fleet/connect?cluster=empty",
    );
  }
  await product.api("DELETE", "/clusters/empty", { caches: "remove" });

  await expect(() => product.api("PATCH", "/clusters/shop", { observeOnly: true })).toPass({ timeout: 30_000 });
  const row = await findRow(page, "AS sold");
  await expect(row.getByRole("button", { name: "Create cache" })).toHaveCount(0);
  await expect(row.getByRole("checkbox")).toHaveCount(0);
  await product.api("PATCH", "/clusters/shop", { observeOnly: false });
});
