import { globSync } from "node:fs";
import { dirname } from "node:path";
import { expect } from "@playwright/test";
import { expectAccessible } from "./support/accessible.ts";
import { test } from "./support/test.ts";

const LOOKS = [
  { colorScheme: "light", width: 1440, height: 900 },
  { colorScheme: "dark", width: 390, height: 844 },
] as const;

/** Every page of the console, so that a new one cannot be forgotten. */
const ROUTES = globSync("**/page.tsx", { cwd: "apps/web/src/app/(console)" }).map(
  (file) => `/${dirname(file).replace("(overview)", "")}`,
);

test("every screen keeps its content policy and passes axe, light on a laptop and dark on a phone", async ({
  page,
  product,
  fleet: _,
}) => {
  test.slow();
  const firstOf = async (kind: string) =>
    (await product.api<{ items: { id: number }[] }>("GET", `/clusters/shop/${kind}`)).items[0]?.id;
  await expect.poll(() => firstOf("queries")).toBeDefined();
  const ids = { "/queries/[id]": await firstOf("queries"), "/fleet/[id]": await firstOf("nodes") };
  const errors: string[] = [];
  page.on("console", (message) => /Content Security Policy/i.test(message.text()) && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(`${page.url()}: ${error.message}`));

  expect(ROUTES).toContain("/settings/mail");
  for (const route of ROUTES) {
    await test.step(route, async () => {
      const search = route === "/reference" ? "search=tokens" : "from=now-20s&overlay=1d";
      const response = await page.goto(`${route.replace("[id]", ids[route])}?cluster=shop&${search}`);
      expect(response?.headers()["content-security-policy"]).toMatch(/script-src 'nonce-\w+' 'strict-dynamic';/);
      for (const { colorScheme, ...size } of LOOKS) {
        await page.setViewportSize(size);
        await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
        await expectAccessible(page);
      }
    });
  }
  expect(errors).toEqual([]);
});

test("the keyboard finds a node, an action and a query, reads a chart, and opens and leaves a menu", async ({
  page,
  fleet: _,
}) => {
  await page.goto("/activity?cluster=shop");
  await expectAccessible(page);
  for (const [typed, option, address] of [
    ["proxysql-2", /^proxysql-2/, /fleet\/\d+/],
    ["smtp", /^Set up mail/, /settings\/mail/],
    ["sold order_items", /AS sold/, /queries\/\d+/],
  ] as const) {
    await page.keyboard.press("Control+k");
    await expect(page.getByRole("combobox", { name: "Find a query, node or action" })).toBeFocused();
    await page.keyboard.type(typed);
    await expect(page.getByRole("option").first()).toHaveText(option);
    await page.keyboard.press("Enter");
    await expect(page).toHaveURL(address);
    await expect(page.getByRole("dialog", { name: "Search" })).toBeHidden();
  }
  const chart = page.getByRole("slider", { name: "Calls over time" });
  const end = await chart.getAttribute("aria-valuenow");
  await chart.press("Home");
  await expect.poll(async () => Number(await chart.getAttribute("aria-valuenow"))).toBeLessThan(Number(end));
  // The reading stays at the start when the live range moves on.
  await expect(chart).not.toHaveAttribute("aria-valuemin", await chart.getAttribute("aria-valuemin"));
  expect(Number(await chart.getAttribute("aria-valuenow"))).toBeLessThan(Number(end));

  for (const [name, inside] of [
    [/^Choose a TTL/, page.getByRole("menu")],
    [/^Time range/, page.getByRole("dialog")],
  ] as const) {
    const button = page.getByRole("button", { name });
    await button.press("Enter");
    await expect(inside).toBeVisible();
    await page.keyboard.press("ArrowDown");
    await expect(inside.locator(":focus")).toBeVisible();
    await page.keyboard.press("Escape");
    await expect(inside).toBeHidden();
    await expect(button).toBeFocused();
  }
});

test("a screen says so while it loads, while it shows an older read, and when a read fails", async ({ page }) => {
  let answer = Promise.withResolvers<"continue" | "abort">();
  await page.route("**/api/trpc/*activity.list*", async (route) => route[await answer.promise]());
  await page.clock.install();
  await page.goto("/activity");
  await expect(page.getByRole("status", { name: "Loading" })).toBeVisible();
  answer.resolve("continue");
  await expectAccessible(page);

  await page.getByRole("link", { name: "Settings" }).click();
  await expect(page.getByRole("heading", { name: "Settings" })).toBeVisible();
  answer = Promise.withResolvers();
  await page.clock.fastForward(10_000);
  await page.getByRole("link", { name: "Activity" }).click();
  await expect(page.getByText("Updating", { exact: true })).toBeVisible();
  answer.resolve("abort");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("Cachedeck did not answer");
  await expectAccessible(page);
});
