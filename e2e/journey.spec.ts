import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startCachedeck } from "@cachedeck/cli/testing/product";
import { APP_ACCOUNTS, MONITOR_ACCOUNT } from "@cachedeck/lab/servers/accounts";
import { connectTo } from "@cachedeck/lab/servers/client";
import { startMailpit } from "@cachedeck/lab/servers/mailpit";
import { startMysql } from "@cachedeck/lab/servers/mysql";
import { programPath } from "@cachedeck/lab/servers/programs";
import { startProxysql } from "@cachedeck/lab/servers/proxysql";
import { runProgram } from "@cachedeck/lab/system/child";
import { expect, test } from "@playwright/test";
import { expectAccessible } from "./support/accessible.ts";

const EMAIL = "dba@example.com";
const KEYS = 20;
const RATE = 100;

test("connect a proxy, cache a query, watch it work, and get an email when it stops", async ({ page }) => {
  test.setTimeout(420_000);
  await using stack = new AsyncDisposableStack();
  const stopLater = <T extends { stop(): Promise<unknown> }>(server: T) =>
    stack.adopt(server, () => server.stop() as Promise<void>);
  const [mysql, mailpit, sysbench] = await Promise.all([
    startMysql().then(stopLater),
    startMailpit().then(stopLater),
    programPath("sysbench"),
  ]);
  const proxy = stopLater(await startProxysql({ backends: [mysql], readWriteSplit: true }));
  const dataDir = stack.adopt(await mkdtemp(join(tmpdir(), "cachedeck-journey-")), (path) =>
    rm(path, { recursive: true }),
  );
  const env = { SMTP_URL: mailpit.smtpUrl };
  let cachedeck = await startCachedeck(["--data-dir", dataDir], { env });
  stack.defer(() => cachedeck.stop() as Promise<never>);
  const { url } = cachedeck;

  const pointSelect = ({ host, port }, ...args: string[]) =>
    runProgram(sysbench, [
      "oltp_point_select",
      `--mysql-host=${host}`,
      `--mysql-port=${port}`,
      `--mysql-user=${APP_ACCOUNTS.app.user}`,
      `--mysql-password=${APP_ACCOUNTS.app.password}`,
      "--mysql-db=shop",
      `--table-size=${KEYS}`,
      "--db-ps-mode=disable",
      ...args,
    ]);
  await mysql.query(
    "CREATE TABLE sbtest1 (id INT PRIMARY KEY, c TEXT)",
    `INSERT INTO sbtest1 VALUES ${Array.from({ length: KEYS }, (_, index) => `(${index + 1}, 'row')`)}`,
  );

  /** Repeats short bursts of load for as long as `work` takes. */
  async function under(burst: () => Promise<unknown>, work: () => Promise<void>) {
    let running = true;
    const load = (async () => {
      while (running) await burst();
    })();
    await work().finally(() => {
      running = false;
    });
    await load;
  }
  const steady = () => pointSelect(proxy.client, `--rate=${RATE}`, "--time=2", "run");
  const mailAbout = async (subject: RegExp) => (await mailpit.messages()).filter((mail) => subject.test(mail.subject));
  const row = page.getByRole("table", { name: "Queries" }).getByRole("row").filter({ hasText: "sbtest1" });
  const ttls = async () =>
    (await proxy.admin("SELECT cache_ttl FROM runtime_mysql_query_rules WHERE cache_ttl > 0")).map(({ cache_ttl }) =>
      Number(cache_ttl),
    );

  await test.step("nothing opens without a login, and the printed link makes the first admin", async () => {
    expect((await page.request.get(`${url}/api/v1/clusters`)).status()).toBe(401);
    await page.goto(`${url}/queries`);
    await expect(page).toHaveURL(/sign-in/);
    await page.goto(await cachedeck.waitFor(/(http\S+\/link\/\S+)/));
    await page.getByLabel("Name").fill("DBA");
    await page.getByLabel("Email").fill(EMAIL);
    await page.getByLabel("Password").fill("a long enough password");
    await page.getByRole("button", { name: "Create admin" }).click();
  });

  await test.step("a wrong port is explained, and the right one finds the backend", async () => {
    await page.getByRole("link", { name: "Connect a proxy" }).click();
    await page.getByLabel("Admin address").fill(proxy.clientUrl);
    await page.getByRole("button", { name: "Test and connect" }).click();
    await expect(page.getByText("is ProxySQL's port for applications")).toBeVisible();
    await page.getByLabel("Admin address").fill(proxy.adminUrl);
    await page.getByRole("button", { name: "Test and connect" }).click();

    const found = page.getByRole("region", { name: /^Found 1 MySQL/ });
    await expect(found).toContainText("GRANT SELECT ON performance_schema.*");
    await expectAccessible(page);
    await found.getByLabel("Password").fill(MONITOR_ACCOUNT.password);
    await found.getByRole("button", { name: "Test and connect" }).click();
    await expect(found).toBeHidden();
    await page.getByRole("link", { name: "Browse queries" }).click();
  });

  await under(steady, async () => {
    await test.step("one click caches the query, which can then be retuned, paused, removed and brought back", async () => {
      await page.getByRole("searchbox", { name: "Search queries" }).fill("SBTEST1");
      await expect(row.getByRole("button", { name: "Safe" })).toBeVisible();
      await row.getByRole("button", { name: "Create cache" }).click();
      await expect(row).toContainText("Serving");

      await row.getByRole("button", { name: /^Change TTL/ }).click();
      await page.getByRole("textbox", { name: "TTL" }).fill("4 seconds");
      await page.getByRole("button", { name: "Set TTL" }).click();
      await expect.poll(ttls).toEqual([4000]);
      for (const [action, expected] of [
        ["Pause", []],
        ["Resume", [4000]],
        ["Remove", []],
      ] as const) {
        await row.getByRole("button", { name: "Cache actions" }).click();
        await page.getByRole("menuitem", { name: action, exact: true }).click();
        await expect.poll(ttls).toEqual(expected);
      }
      await page
        .getByRole("dialog", { name: /removed/i })
        .getByRole("button", { name: "Undo" })
        .click();
      await expect.poll(ttls).toEqual([4000]);
      await expect(row).toContainText("Serving");
    });

    await test.step("its charts and markers are still there after a restart", async () => {
      await row.getByRole("link").click();
      await expect(page.getByRole("figure", { name: /^Hit ratio/ })).toContainText(/\d%/);
      await cachedeck.stop();
      cachedeck = await startCachedeck(["--data-dir", dataDir, "--port", new URL(url).port], { env });
      await page.reload();
      for (const name of [/^Hit ratio/, /^p95/, /^CPU per query/]) {
        await expect(page.getByRole("figure", { name }).locator("figcaption")).toContainText(/\d(%| [µm]s)/, {
          timeout: 60_000,
        });
      }
      await expect(page.getByRole("region", { name: "Changes" })).toContainText("Cache paused");
      // The alert compares with the cache's own baseline, which takes a few polls to learn.
      await expect
        .poll(
          async () => {
            const series = await page.request.get(`${url}/api/v1${new URL(page.url()).pathname}/series?from=now-30s`);
            return (await series.json()).points.filter(({ hitRatio }) => hitRatio > 0.8).length;
          },
          { timeout: 90_000 },
        )
        .toBeGreaterThanOrEqual(5);
    });
  });

  await test.step("a unique comment on every call brings an email, and its end another", async () => {
    const session = await connectTo(proxy.clientUrl);
    let request = 0;
    const traced = () =>
      Promise.all([
        session.query(`/* request ${++request} */ SELECT c FROM sbtest1 WHERE id=${1 + (request % KEYS)}`),
        sleep(1000 / RATE),
      ]);
    await under(traced, () =>
      expect.poll(() => mailAbout(/^(?!.*Recovered).*dropped/), { timeout: 90_000 }).toHaveLength(1),
    );
    await session.end();

    const [mail] = await mailAbout(/dropped/);
    expect(mail.to).toEqual([EMAIL]);
    expect(mail.subject).toMatch(/dropped from \d+(\.\d)?% to \d/);
    expect(mail.text).toMatch(/since/i);
    await page.goto(mail.text.match(/http\S+\/queries\/\S+/)?.[0] ?? "");
    await expect(page.getByRole("region", { name: "Statement" })).toContainText("sbtest1");
    await under(steady, () => expect.poll(() => mailAbout(/Recovered/), { timeout: 120_000 }).toHaveLength(1));
    expect(await mailpit.messages()).toHaveLength(2);
  });

  await test.step("calls and hits equal the proxy's own counts, and every miss reached the reader", async () => {
    const counts = await proxy.admin(
      "SELECT hostgroup, SUM(count_star) AS n FROM stats_mysql_query_digest WHERE digest_text LIKE '%sbtest1%' GROUP BY 1",
    );
    const byHostgroup = Object.fromEntries(counts.map(({ hostgroup, n }) => [hostgroup, Number(n)]));
    expect(Object.keys(byHostgroup).sort()).toEqual(["-1", "20"]);
    const expected = { hits: byHostgroup[-1], calls: byHostgroup[-1] + byHostgroup[20] };
    await expect
      .poll(
        async () =>
          (await (await page.request.get(`${url}/api/v1/clusters/production/queries?search=sbtest1`)).json()).items,
      )
      .toMatchObject([expected]);
    console.log(
      `On ${proxy.real ? "ProxySQL" : "the stand-in"}: ${expected.calls} calls and ${expected.hits} hits, by both counts.`,
    );
  });
});
