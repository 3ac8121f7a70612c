import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "@cachedeck/lab/shop/random";
import { waitFor } from "@cachedeck/lab/system/wait";
import { expect, test } from "@playwright/test";
import { type Rig, startRig } from "./rig.ts";

/** Each is given the change that it is to collide with. */
type Fault = (rig: Rig, change: () => Promise<void>, random: Random) => Promise<unknown>;

/** The applications may see errors until each has been answered again. */
async function breakingDataPath({ applications }: Rig, work: () => Promise<unknown>) {
  for (const application of applications) application.excuse(true);
  await work();
  for (const { tally } of applications) {
    const before = tally.answered;
    // More calls than a cached answer lasts, so that the way to the database has been used again too.
    await waitFor("the applications to recover", () => tally.answered > before + 25);
  }
  for (const application of applications) application.excuse(false);
}

let interruptions = 0;

const FAULTS: Record<string, Fault> = {
  "kill control": async (rig, change) => {
    await change();
    await rig.killControl();
  },
  "interrupt a change": async ({ relays }, change) => {
    // Steps through every statement of the longest change, one position each time.
    const nth = 1 + (interruptions++ % 12);
    for (const relay of relays) relay.cutAtStatement(nth);
    await change();
  },
  "kill PostgreSQL": async (rig, change) => {
    await change();
    await rig.killPostgres();
  },
  "restart ProxySQL": (rig, change) => breakingDataPath(rig, () => Promise.all([change(), rig.shaky.restart()])),
  "restart Readyset": (rig, change) => breakingDataPath(rig, () => Promise.all([change(), rig.readyset.restart()])),
  "restart MySQL": (rig, change) => breakingDataPath(rig, () => Promise.all([change(), rig.mysql.restart()])),
  "cut connections": async ({ relays }, change) => {
    await change();
    for (const relay of relays) relay.cut();
  },
  "hang a connection": async ({ relays }, change, random) => {
    const relay = random.pick(relays);
    relay.hang(true);
    await change();
    await sleep(random.pick([500, 2000, 6000]));
    relay.hang(false);
  },
  "step the clock": async (rig, change, random) => {
    await rig.stepClock(random.pick([-90_000, -3000, 3000, 90_000]));
    await sleep(1500);
    await change();
    await rig.stepClock(0);
  },
  "kill web": (rig, change) => Promise.all([change(), rig.killWeb()]),
};

const KINDS = Object.keys(FAULTS);
const COUNT = Number(process.env.FAULTS ?? KINDS.length);
const FOREIGN_RULES = ["mysql_query_rules", "runtime_mysql_query_rules", "disk.mysql_query_rules"].map(
  (table) => `SELECT * FROM ${table} WHERE rule_id > 0 ORDER BY rule_id`,
);

test(`after each of ${COUNT} faults the fleet converges, and nothing is lost, doubled or broken`, async () => {
  test.setTimeout(300_000 + COUNT * 60_000);
  await using stack = new AsyncDisposableStack();
  const rig = await startRig(stack, "1s");
  const { api, steady, shaky, readyset, canary, applications, queryIds, mailpit } = rig;
  const random = new Random(Number(process.env.FAULT_SEED ?? 1));
  const foreignRules = () =>
    Promise.all([steady, shaky].flatMap((proxy) => FOREIGN_RULES.map((sql) => proxy.admin(sql))));
  const original = await foreignRules();

  /** Each query's TTL in ms, or 0 for no cache. */
  const wanted = queryIds.map(() => 0);
  async function change() {
    for (const [index, id] of queryIds.entries()) {
      const ttlMs =
        wanted[index] > 0 && random.pick([true, false, false])
          ? 0
          : 100 + random.pick([1, 2, 3]) + (wanted[index] % 700);
      wanted[index] = ttlMs;
      await waitFor("the change to be accepted", async () => {
        if (ttlMs > 0)
          return api("PUT", `/queries/${id}/cache`, { ttl: `${ttlMs}ms`, accept: ["shared-across-users"] });
        // A retry may find that the first try went through.
        return api("DELETE", `/queries/${id}/cache`).catch((error) => error.status === 404);
      });
    }
  }

  async function held() {
    const ttls = (rows) =>
      rows
        .map(({ ttl }) => Number(ttl))
        .filter((ttl) => ttl > 0)
        .sort();
    const tables = ["runtime_mysql_query_rules", "mysql_query_rules", "disk.mysql_query_rules"];
    const onProxies = [steady, shaky].flatMap((proxy) =>
      tables.map((table) => proxy.admin(`SELECT cache_ttl AS ttl FROM ${table}`)),
    );
    const { items } = await api("GET", "/clusters/main/caches");
    return {
      ttls: (
        await Promise.all([...onProxies, readyset.query("SELECT ttl_ms AS ttl FROM readyset.shallow_caches")])
      ).map(ttls),
      troubled: items
        .filter(({ cache }) => !["warming", "serving", "not-serving"].includes(cache.state))
        .map(({ cache }) => cache.nodes),
    };
  }

  // The canary goes down and comes back all the while, so that faults fall on alerts at every stage.
  let outages = 0;
  let canaryUp = true;
  const canaryMail = async (recovered: boolean) =>
    new Set(
      (await mailpit.messages())
        .filter(({ subject }) => subject.includes("canary is down") && subject.includes("Recovered") === recovered)
        .map(({ messageId }) => messageId),
    ).size;
  async function driveCanary() {
    if ((await canaryMail(canaryUp)) < outages) return;
    if (canaryUp) outages += 1;
    await (canaryUp ? canary.kill() : canary.restart());
    canaryUp = !canaryUp;
  }

  for (let number = 1; number <= COUNT; number++) {
    const kind = KINDS[number - 1] ?? random.pick([...KINDS, "interrupt a change", "interrupt a change"]);
    await test.step(`${number}: ${kind}`, async () => {
      await driveCanary();
      await FAULTS[kind](rig, change, random);
      const onProxysql = wanted.slice(0, 2).filter(Boolean).sort();
      const ttls = [...Array(6).fill(onProxysql), wanted.slice(2).filter(Boolean)];
      await expect
        .poll(() => held().catch(String), { timeout: 60_000, intervals: [100] })
        .toEqual({ ttls, troubled: [] });
      for (const relay of rig.relays) relay.cutAtStatement(null);

      expect(await foreignRules()).toEqual(original);
      for (const { table, tally } of applications) {
        expect(tally.errors).toEqual([]);
        const { calls } = await waitFor("the figures", () => rig.rowOf(table));
        expect(calls, `calls of ${table}`).toBeLessThanOrEqual(tally.sent);
      }
    });
    if (process.env.FAULTS) console.log(`${number}: ${kind}`);
  }

  await Promise.all(applications.map((application) => application.stop()));
  const [own] = await steady.admin(
    "SELECT SUM(count_star) AS calls, SUM(count_star * (hostgroup = -1)) AS hits FROM stats_mysql_query_digest WHERE digest_text LIKE '%FROM steady%'",
  );
  await expect.poll(() => rig.rowOf("steady")).toMatchObject({ calls: Number(own.calls), hits: Number(own.hits) });
  await expect.poll(() => canaryMail(false), { timeout: 120_000 }).toBe(outages);
  console.log(
    `${COUNT} faults on ${steady.real ? "ProxySQL" : "a stand-in"} and ${readyset.real ? "Readyset" : "a stand-in"}: ${own.calls} calls counted exactly, ${outages} outages mailed.`,
  );
});
