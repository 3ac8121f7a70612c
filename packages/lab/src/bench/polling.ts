import { setTimeout as sleep } from "node:timers/promises";
import { connectTo } from "../servers/client.ts";
import { type Bench, cpuMsOf, type Result, rounded } from "./measurement.ts";
import { type Product, startProduct } from "./product.ts";
import { type BusyPair, describeEngines, POLL_MS, startBusyPair, untilMidInterval, WARM_UP_ROUNDS } from "./servers.ts";

/** Whole cycles of the slow reads: two of the histograms, and three of the statement history. */
const POLLED_ROUNDS = 24;
const IDLE_ROUNDS = 8;
const FLOOR_ROUNDS = 8;
/** The scheduler books a thread's time when it stops running. */
const SETTLE_MS = 5;

interface Usage {
  /** Of a core, outside the bursts of traffic that keep every digest active. */
  cpuPct: number;
  /** Whether it was polled in every interval, and never during a burst, where the poll's cost would go uncounted. */
  isPunctual: boolean;
}

async function watch(
  pair: BusyPair,
  product: Product,
  pids: Map<string, number>,
  rounds: number,
): Promise<Map<string, Usage>> {
  const servers = [...pids].map(([name, pid]) => ({ name, pid, spentMs: 0, polls: 0 }));
  await untilMidInterval();
  const startedAt = performance.now();
  for (let round = 0; round < rounds; round++) {
    await pair.touchAll();
    const quietFrom = new Date();
    for (const server of servers) server.spentMs -= cpuMsOf(server.pid);
    await untilMidInterval();
    for (const server of servers) server.spentMs += cpuMsOf(server.pid);
    for (const server of servers) {
      const where = { node: { name: server.name }, readAt: { gte: quietFrom } };
      server.polls += await product.store.prisma.nodeBaseline.count({ where });
    }
  }
  const elapsedMs = performance.now() - startedAt;
  return new Map(
    servers.map(({ name, spentMs, polls }) => [
      name,
      { cpuPct: (100 * spentMs) / elapsedMs, isPunctual: polls === Math.round(elapsedMs / POLL_MS) },
    ]),
  );
}

/** The CPU that the backend has spent on reads of its long statement history, by its own clock. */
async function samplingCpuMs({ mysql }: BusyPair): Promise<number> {
  const [row] = await mysql.query<{ ms: string }>(`
    SELECT COALESCE(SUM(SUM_CPU_TIME), 0) / 1e9 AS ms FROM performance_schema.events_statements_summary_by_digest
    WHERE SCHEMA_NAME = 'performance_schema' AND DIGEST_TEXT LIKE '%SHA2%TIMER_END%'`);
  return Number(row?.ms);
}

/** The proxy rebuilds and vacuums its statistics for any read of them, so no poll can cost it less than this count does. */
async function proxyFloorPct(pair: BusyPair, pid: number): Promise<number> {
  const admin = await connectTo(pair.proxy.adminUrl);
  let spentMs = 0;
  for (let round = 0; round < FLOOR_ROUNDS; round++) {
    await pair.touchAll();
    await sleep(POLL_MS - (Date.now() % POLL_MS));
    spentMs -= cpuMsOf(pid);
    await admin.query("SELECT count(*) FROM stats_mysql_query_digest");
    // The statement after a vacuum pays for reading every table's definition again.
    await admin.query("SELECT count(*) FROM mysql_users");
    await sleep(SETTLE_MS);
    spentMs += cpuMsOf(pid);
    await untilMidInterval();
  }
  await admin.end();
  return (100 * spentMs) / (FLOOR_ROUNDS * POLL_MS);
}

/** What the real control service, at its defaults, costs a backend and a proxy beyond what they use when idle. */
export async function measurePolling({ productFolder }: Bench): Promise<Result> {
  await using pair = await startBusyPair();
  await using product = await startProduct(productFolder);
  const { mysql, proxy } = pair;
  const pids = new Map([["backend", mysql.pid]]);
  if (proxy.pid !== null) pids.set("proxy", proxy.pid);
  const control = await product.startControl();
  await product.call("POST", "/clusters", { name: "polled" });
  await product.call("POST", "/clusters/polled/nodes", { name: "proxy", engine: "proxysql", url: proxy.adminUrl });
  await product.call("POST", "/clusters/polled/nodes", { name: "backend", engine: "mysql", url: mysql.monitorUrl });

  await watch(pair, product, pids, WARM_UP_ROUNDS);
  const sampledBeforeMs = await samplingCpuMs(pair);
  const polled = await watch(pair, product, pids, POLLED_ROUNDS);
  const samplingPct = (100 * ((await samplingCpuMs(pair)) - sampledBeforeMs)) / (POLLED_ROUNDS * POLL_MS);
  const { total } = await product.call<{ total: number }>("GET", "/clusters/polled/queries?from=now-30s&active=true");
  await control.end("SIGTERM");
  const idle = await watch(pair, product, pids, IDLE_ROUNDS);

  const result: Result = {
    keys: {},
    details: {
      ...(await describeEngines(mysql, proxy)),
      activeQueries: total,
      ofWhichSamplingPct: rounded(samplingPct),
      proxyFloorPct: proxy.pid === null ? null : rounded(await proxyFloorPct(pair, proxy.pid)),
    },
  };
  for (const name of ["backend", "proxy"]) {
    const usage = polled.get(name);
    const costPct = usage && rounded(usage.cpuPct - (idle.get(name)?.cpuPct ?? 0));
    result.keys[`${name}CpuPct`] = usage?.isPunctual ? (costPct ?? null) : null;
    if (usage?.isPunctual) continue;
    result.details[`${name}Note`] = usage
      ? `Polls were skipped or met the traffic, so ${costPct}% is too low. Run it on a quiet machine.`
      : "A stand-in's CPU says nothing about ProxySQL's. Set PROXYSQL_BIN.";
  }
  return result;
}
