import { type Bench, type Result, rounded } from "./measurement.ts";
import { startProduct } from "./product.ts";
import { type BusyPair, cpuMsOf, describeEngines, startBusyPair, untilMidInterval } from "./servers.ts";

const WARM_UP_ROUNDS = 2;
const POLLED_ROUNDS = 9;
const IDLE_ROUNDS = 2;

/** Each server's CPU in % of a core, leaving out the bursts of traffic that keep every digest active between polls. */
async function cpuPctOver(pair: BusyPair, pids: readonly number[], rounds: number): Promise<number[]> {
  const spentMs = pids.map(() => 0);
  await untilMidInterval();
  const startedAt = performance.now();
  for (let round = 0; round < rounds; round++) {
    await pair.touchAll();
    const before = pids.map(cpuMsOf);
    await untilMidInterval();
    for (const [place, pid] of pids.entries())
      spentMs[place] = (spentMs[place] ?? 0) + cpuMsOf(pid) - (before[place] ?? 0);
  }
  return spentMs.map((ms) => (100 * ms) / (performance.now() - startedAt));
}

/** What the real control service, at its defaults, costs a backend and a proxy beyond what they use when idle. */
export async function measurePolling({ productFolder }: Bench): Promise<Result> {
  await using pair = await startBusyPair();
  await using product = await startProduct(productFolder);
  const { mysql, proxy } = pair;
  const pids = proxy.pid === null ? [mysql.pid] : [mysql.pid, proxy.pid];
  const control = await product.startControl();
  await product.call("POST", "/clusters", { name: "polled" });
  await product.call("POST", "/clusters/polled/nodes", { name: "proxy", engine: "proxysql", url: proxy.adminUrl });
  await product.call("POST", "/clusters/polled/nodes", { name: "backend", engine: "mysql", url: mysql.monitorUrl });

  await cpuPctOver(pair, pids, WARM_UP_ROUNDS);
  const polled = await cpuPctOver(pair, pids, POLLED_ROUNDS);
  const { total } = await product.call<{ total: number }>("GET", "/clusters/polled/queries?from=now-30s&active=true");
  await control.end("SIGTERM");
  const idle = await cpuPctOver(pair, pids, IDLE_ROUNDS);

  const [backendCpuPct = null, proxyCpuPct = null] = polled.map((pct, place) => rounded(pct - (idle[place] ?? 0)));
  return {
    keys: { backendCpuPct, proxyCpuPct },
    details: {
      ...(await describeEngines(mysql, proxy)),
      activeQueries: total,
      idlePct: idle.map(rounded),
      ...(!proxy.real && { note: "A stand-in's CPU says nothing about ProxySQL's. Set PROXYSQL_BIN." }),
    },
  };
}
