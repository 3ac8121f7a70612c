import { setTimeout as sleep } from "node:timers/promises";
import { type CurvePoint, pointAt } from "@cachedeck/core/advisor/forecast/curve";
import { findAdvice } from "@cachedeck/db/advisor/stored";
import { setCache } from "@cachedeck/db/caches/change";
import { Random } from "../../shop/random.ts";
import { waitFor } from "../../system/wait.ts";
import { describeEngines } from "../servers.ts";
import { arrivals, PATTERNS } from "./patterns.ts";
import { BENCH, type Cluster, type Rig } from "./rig.ts";
import { createItems, type Lateness, sendTraffic } from "./traffic.ts";

const TTLS_MS = [1000, 5000, 20_000, 60_000];
/** Since the traffic began: the first forecast, the one after three of the longest TTL, and the measurement. */
const AT_MS = { early: 60_000, late: 180_000, measure: 250_000, end: 490_000 };

/**
 * What the proxies' caches do apart from the query that is forecast. `roomy`: they stay under the mark at which ProxySQL
 * purges. `busy`: another cache keeps them past it throughout. `filling`: they are empty when the forecasts are made,
 * and all the caches together then take them past it, which no single forecast can know.
 */
export const STATES = ["roomy", "busy", "filling"] as const;
export type State = (typeof STATES)[number];
const ROOMY = { "mysql-query_cache_size_MB": "16384" };
/** On each proxy. It starts early enough to have filled the cache. */
const OTHER = { name: "other_cache", perSecond: 75, ttlMs: 30_000, leadMs: 45_000 };

/** Each pattern runs once for each TTL, as a query of its own. */
export const CASES = Object.entries(PATTERNS).flatMap(([pattern, traits]) =>
  TTLS_MS.map((ttlMs) => ({ ...traits, pattern, ttlMs, name: `${pattern}_for_${ttlMs}_ms` })),
);

export interface Trial {
  proxies: number;
  pattern: string;
  tuned: boolean;
  bursty: boolean;
  ttlMs: number;
  measured: number;
  /** While it was measured. A busy machine falls short of the pattern's rate, and so of its hit ratio. */
  callsPerSecond: number;
  early: CurvePoint | undefined;
  late: CurvePoint | undefined;
  /** For this TTL, from the same pattern while it was cached with another. */
  cachedFor5s: CurvePoint | undefined;
  cachedFor20s: CurvePoint | undefined;
}

export interface ForecastRun {
  engines: Record<string, string>;
  trials: Trial[];
  samplingCpuPct: number;
  lateMs: Lateness;
}

/** By the proxies' own tables, not by Cachedeck's figures. */
async function readCounts({ proxies }: Cluster): Promise<(name: string) => { calls: number; hits: number }> {
  const sql = "SELECT digest_text, hostgroup, count_star FROM stats_mysql_query_digest";
  const rows = (await Promise.all(proxies.map((proxy) => proxy.admin<Record<string, string>>(sql)))).flat();
  const sum = (list: typeof rows): number => list.reduce((total, row) => total + Number(row.count_star), 0);
  return (name) => {
    const own = rows.filter((row) => row.digest_text?.includes(` ${name} `));
    return { calls: sum(own), hits: sum(own.filter((row) => Number(row.hostgroup) === -1)) };
  };
}

async function readSamplingCpuMs({ mysql }: Cluster): Promise<number> {
  const [row] = await mysql.query<{ ms: string }>(`
    SELECT SUM(SUM_CPU_TIME) / 1e9 AS ms FROM performance_schema.events_statements_summary_by_digest
    WHERE SCHEMA_NAME = 'performance_schema' AND DIGEST_TEXT REGEXP 'THREAD_ID|table_io_waits'`);
  return Number(row?.ms);
}

export async function measureForecasts(rig: Rig, proxies: number, state: State, seed: number): Promise<ForecastRun> {
  const { store } = rig;
  const cluster = await rig.addCluster(`${proxies} proxies`, proxies, state === "roomy" ? ROOMY : {});
  await createItems(cluster.mysql);
  const random = new Random(seed * 10 + proxies);
  const calls = CASES.flatMap((each) => each.calls(random, AT_MS.end).map((call) => ({ ...call, name: each.name })));
  const leadMs = state === "busy" ? OTHER.leadMs : 0;
  if (state === "busy") {
    const times = arrivals(random, leadMs + AT_MS.end, OTHER.perSecond * proxies);
    for (const [key, atMs] of times.entries()) calls.push({ atMs: atMs - leadMs, key, account: 0, name: OTHER.name });
  }
  const startedAtMs = Date.now() + 3000 + leadMs;
  const until = (atMs: number): Promise<void> => sleep(startedAtMs + atMs - Date.now());
  const traffic = sendTraffic(cluster.proxies, calls, random, startedAtMs);
  if (state === "busy") {
    const where = { clusterId: cluster.id, verdict: "safe", text: { contains: OTHER.name } };
    const { id } = await waitFor("the other query", () => store.prisma.query.findFirst({ where }));
    await setCache(store, BENCH, id, { ttlMs: OTHER.ttlMs });
  }

  await until(AT_MS.early);
  const queries = await store.prisma.query.findMany({ where: { clusterId: cluster.id, proxied: true } });
  const idOf = (name: string): number => queries.find(({ text }) => text.includes(` ${name} `))?.id ?? 0;
  async function readForecasts(): Promise<(name: string, ttlMs: number) => CurvePoint | undefined> {
    const advice = await findAdvice(store.prisma, { clusterId: cluster.id });
    return (name, ttlMs) => {
      const curve = advice.get(idOf(name))?.forecast?.curve;
      return curve ? pointAt(curve, ttlMs) : undefined;
    };
  }
  const early = await readForecasts();
  await until(AT_MS.late);
  const late = await readForecasts();
  const samplingCpuPct = (100 * (await readSamplingCpuMs(cluster))) / (leadMs + AT_MS.late);
  for (const { name, ttlMs } of CASES.toReversed()) await setCache(store, BENCH, idOf(name), { ttlMs });

  await until(AT_MS.measure);
  const before = await readCounts(cluster);
  await until(AT_MS.end);
  const [after, cached, lateMs] = await Promise.all([readCounts(cluster), readForecasts(), traffic]);
  const trials = CASES.map(({ name, pattern, tuned, bursty, ttlMs }) => ({
    proxies,
    pattern,
    tuned,
    bursty,
    ttlMs,
    measured: (after(name).hits - before(name).hits) / (after(name).calls - before(name).calls),
    callsPerSecond: ((after(name).calls - before(name).calls) * 1000) / (AT_MS.end - AT_MS.measure),
    early: early(name, ttlMs),
    late: late(name, ttlMs),
    cachedFor5s: cached(`${pattern}_for_5000_ms`, ttlMs),
    cachedFor20s: cached(`${pattern}_for_20000_ms`, ttlMs),
  }));
  const [proxy] = cluster.proxies;
  return { engines: proxy ? await describeEngines(cluster.mysql, proxy) : {}, trials, samplingCpuPct, lateMs };
}
