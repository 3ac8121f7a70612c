import { withClient } from "@cachedeck/db/session";
import { waitFor } from "@cachedeck/lab/system/wait";
import { expect } from "@playwright/test";
import type { Canary } from "./canary.ts";
import type { Rig } from "./rig.ts";
import type { Wishes } from "./wishes.ts";

const RULE_TABLES = ["runtime_mysql_query_rules", "mysql_query_rules", "disk.mysql_query_rules"];
const SETTLED = ["warming", "serving", "not-serving"];
/** A poll is stamped as it ends, so one stamped just after the last call may have begun before it. */
const POLL_MS = 250;

/** The five things that must hold after every fault. Each throws if it does not within `timeout`. */
export async function startChecks(rig: Rig, { ttlsMs }: Wishes, canaries: Canary[]) {
  const { api, steady, shaky, readyset, applications } = rig;
  const onProxies = (select: (table: string) => string) =>
    Promise.all([steady, shaky].flatMap((proxy) => RULE_TABLES.map((table) => proxy.admin(select(table)))));
  const digests = await Promise.all(
    [steady, shaky].map(async (proxy, index) => {
      const like = `%FROM ${applications[index].table}%`;
      return (await proxy.admin(`SELECT digest FROM stats_mysql_query_digest WHERE digest_text LIKE '${like}'`))[0]
        .digest;
    }),
  );
  const readysetCaches = () => readyset.query("SELECT * FROM readyset.shallow_caches");

  async function held() {
    const rules = await onProxies((table) => `SELECT digest, cache_ttl, active FROM ${table} WHERE rule_id <= 0`);
    const { items } = await api("GET", "/clusters/main/caches");
    const { items: nodes } = await api("GET", "/clusters/main/nodes");
    return {
      rules: rules.map((rows) => rows.map((row) => Object.values(row).join(" ")).sort()),
      // A removed cache stays on Readyset with a TTL of 0.
      onReadyset: (await readysetCaches()).flatMap(({ name, ttl_ms }) => (name !== "theirs" && Number(ttl_ms)) || []),
      unsettled: items.filter(({ cache }) => !SETTLED.includes(cache.state)).map(({ cache }) => cache.nodes),
      down: nodes.filter(({ health }) => health !== "up").map(({ name, problem }) => ({ name, problem })),
    };
  }

  async function theirs() {
    const caches = (await readysetCaches()).filter(({ name }) => name === "theirs");
    return {
      rules: await onProxies((table) => `SELECT * FROM ${table} WHERE rule_id > 0 ORDER BY rule_id`),
      caches: caches.map(({ query_id, query, ttl_ms, refresh_ms }) => ({ query_id, query, ttl_ms, refresh_ms })),
    };
  }
  const original = await theirs();
  expect([original.rules[0].length, original.caches.length]).toEqual([3, 1]);

  async function everyNodePolledSince(atMs: number) {
    const { rowCount } = await withClient(rig.postgres.url, (client) =>
      client.query(
        `SELECT FROM "NodeBaseline" JOIN "Node" n ON n.id = "nodeId" JOIN "Cluster" c ON c.id = n."clusterId"
         WHERE c.name = 'main' AND "readAt" BETWEEN $1 AND now()`,
        [new Date(atMs)],
      ),
    );
    return rowCount === 4;
  }
  const uncounted = () =>
    Promise.all(
      applications.map(async ({ table, tally }) => tally.sent - tally.betweenCaches - (await rig.rowOf(table)).calls),
    );
  let lost = applications.map(() => 0);

  return {
    async converged(timeout = 60_000) {
      const rules = digests.flatMap((digest, index) => (ttlsMs[index] > 0 ? `${digest} ${ttlsMs[index]} 1` : []));
      await expect
        .poll(() => held().catch(String), { timeout, intervals: [100], message: "the fleet converges" })
        .toEqual({
          rules: Array(6).fill(rules.sort()),
          onReadyset: ttlsMs.slice(2).filter(Boolean),
          unsettled: [],
          down: [],
        });
    },

    async othersUntouched() {
      expect(await theirs(), "other people's rules are the same").toEqual(original);
    },

    /**
     * Since the last check, the count of each query has risen by exactly the calls sent. For the tables in `mayLose`
     * it may have risen by fewer: a call can fail on its way, and a proxy's restart takes its last counts with it.
     */
    async countedOnce(mayLose: string[], timeout = 30_000) {
      using pauses = new DisposableStack();
      for (const pause of await Promise.all(applications.map((application) => application.pause()))) pauses.use(pause);
      const pausedAtMs = Date.now();
      await waitFor("a poll of every node", () => everyNodePolledSince(pausedAtMs + POLL_MS), { retryMs: 100 });
      const before = lost;
      async function surplus() {
        lost = await uncounted();
        return applications.flatMap(({ table, tally }, index) => {
          const calls = before[index] - lost[index];
          return calls === 0 || (calls < 0 && mayLose.includes(table)) ? [] : { table, calls, tally };
        });
      }
      await expect
        .poll(() => surplus().catch(String), { timeout, intervals: [250], message: "each call is counted once" })
        .toEqual([]);
    },

    async noAlertLost() {
      const losses = await Promise.all(canaries.map((canary) => canary.findLoss()));
      expect(losses.filter(Boolean), "no alert is lost").toEqual([]);
    },

    async noApplicationError() {
      expect(
        applications.flatMap(({ tally }) => tally.errors),
        "the applications saw no error",
      ).toEqual([]);
    },
  };
}

export type Checks = Awaited<ReturnType<typeof startChecks>>;
