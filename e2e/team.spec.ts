import { ADMIN } from "@cachedeck/cli/testing/product";
import { type Browser, expect, type Page } from "@playwright/test";
import { expectAccessible } from "./support/accessible.ts";
import { test } from "./support/test.ts";

const PASSWORD = "a long enough password";

async function openAsStranger(browser: Browser, url: string): Promise<Page> {
  const page = await browser.newPage({ storageState: { cookies: [], origins: [] } });
  await page.goto(url);
  return page;
}

async function signIn(page: Page, email: string, password: string): Promise<void> {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
}

test("a stranger signs in, at localhost too, and lands where they were going", async ({ browser, product }) => {
  const page = await openAsStranger(browser, `${product.url.replace("127.0.0.1", "localhost")}/activity?via=web`);
  await signIn(page, ADMIN.email, "not the password");
  await expect(page.getByText("Invalid email or password")).toBeVisible();
  await expectAccessible(page);
  await signIn(page, ADMIN.email, ADMIN.password);
  await expect(page).toHaveURL(/localhost:\d+\/activity\?via=web$/);

  await page.goto(new URL("/sign-in?next=//127.0.0.1:1/away", page.url()).href);
  await expect(page).toHaveURL(/localhost:\d+\/$/);
  await page.getByRole("button", { name: /^Account/ }).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
  await page.close();
});

test("someone is invited by mail, resets their password, and is removed", async ({ page, browser, mailpit }) => {
  const email = "viewer@example.com";
  async function mailedLink(subject: string): Promise<string> {
    const find = async () =>
      (await mailpit.messages()).find((mail) => mail.subject === subject)?.text.match(/http\S+/)?.[0];
    await expect.poll(find).toBeDefined();
    return (await find()) ?? "";
  }

  await page.goto("/settings/people");
  await page.getByRole("button", { name: "Invite" }).click();
  await page.getByLabel("Email").fill(email);
  await page.keyboard.press("Enter");
  const invitation = await mailedLink("You are invited to Cachedeck");
  await expect(page.getByRole("dialog")).toContainText(invitation);
  await page.getByRole("button", { name: "Done" }).click();

  const guest = await openAsStranger(browser, invitation);
  await guest.getByLabel("Name").fill("<b>Viewer</b>");
  await guest.getByLabel("Password").fill(PASSWORD);
  await guest.getByRole("button", { name: "Join" }).click();
  await expect(guest.getByRole("button", { name: "Account: <b>Viewer</b>" })).toBeVisible();
  await guest.goto(new URL("/settings/people", invitation).href);
  await expect(guest.getByText("This needs the admin role")).toBeVisible();

  const forgetful = await openAsStranger(browser, new URL("/forgot-password", invitation).href);
  await forgetful.getByLabel("Email").fill(email);
  await forgetful.getByRole("button", { name: "Send the link" }).click();
  await forgetful.goto(await mailedLink("Reset your Cachedeck password"));
  await forgetful.getByLabel("Password").fill("another long password");
  await forgetful.getByRole("button", { name: "Set password" }).click();
  await expect(forgetful.getByRole("button", { name: /^Account/ })).toBeVisible();

  await page.reload();
  await page.getByRole("button", { name: `Actions for ${email}` }).click();
  await page.getByRole("menuitem", { name: "Remove" }).click();
  await page.getByRole("button", { name: "Remove" }).click();
  await expect(page.getByText("Removed <b>Viewer</b>")).toBeVisible();

  await expect(forgetful.getByRole("heading", { name: "Sign in" })).toBeVisible();
  await Promise.all([guest.close(), forgetful.close()]);
});

test("a token works in its role until it is revoked, and Activity says so", async ({ page, request }) => {
  await page.goto("/settings/tokens");
  await page.getByRole("button", { name: "Create token" }).click();
  await page.getByLabel("Name").fill("Dashboard");
  await page.keyboard.press("Enter");
  const headers = { authorization: `Bearer ${await page.getByText(/^cdk_/).textContent()}` };
  expect((await request.get("/api/v1/clusters", { headers })).status()).toBe(200);
  expect((await request.post("/api/v1/clusters", { headers, data: { name: "refused" } })).status()).toBe(403);

  await page.getByRole("button", { name: "Done" }).click();
  await page.getByRole("button", { name: "Revoke Dashboard" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect(page.getByText("Revoked Dashboard")).toBeVisible();
  expect((await request.get("/api/v1/clusters", { headers })).status()).toBe(401);

  await page.getByRole("link", { name: "Activity" }).click();
  await expect(page.getByRole("button", { name: /Revoked the API token Dashboard/ })).toContainText("Console");
});

test("a change made elsewhere appears without a reload, and Ctrl-K finds it", async ({ page, product }) => {
  await page.goto("/activity");
  await product.api("POST", "/clusters", { name: "team-first" });
  await product.api("POST", "/clusters", { name: "team-second" });
  await expect(page.getByRole("button", { name: /Cluster team-second created/ })).toContainText("CLI");

  await page.keyboard.press("Control+k");
  await page.getByRole("combobox", { name: "Find a query, node or action" }).fill("switch team-second");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/cluster=team-second/);
  for (const name of ["team-first", "team-second"]) await product.api("DELETE", `/clusters/${name}`);
});
