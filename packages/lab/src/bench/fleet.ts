import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { waitFor } from "../system/wait.ts";
import { aliasesOf } from "./aliases.ts";
import { type Bench, cpuMsOf, type Result, rounded } from "./measurement.ts";
import { type Product, startProduct } from "./product.ts";
import { DIGESTS, describeEngines, POLL_MS, startBusyPair, untilMidInterval, WARM_UP_ROUNDS } from "./servers.ts";

const CLUSTERS = 20;
/** Of each engine in each cluster. */
const NODES_PER_ENGINE = 5;
const NODES = CLUSTERS * NODES_PER_ENGINE * 2;
/** A minute, which holds one read of the histograms and one roll-up. */
const ROUNDS = 12;

async function readPolls({ store }: Product): Promise<string[]> {
  const baselines = await store.prisma.nodeBaseline.findMany({ select: { nodeId: true, readAt: true } });
  return baselines.map(({ nodeId, readAt }) => `${nodeId} ${readAt.getTime()}`);
}

function rssMbOf(pid: number): number {
  return (Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024) / 1e6;
}

/**
 * One control service on 200 nodes. No small machine runs 200 busy servers, so they are 100 ports to one ProxySQL and
 * 100 to one MySQL. The control service reads, compares and stores each in full.
 */
export async function measureFleet({ productFolder, progress }: Bench): Promise<Result> {
  await using pair = await startBusyPair();
  await using ports = new AsyncDisposableStack();
  const aliases = { proxysql: aliasesOf(pair.proxy.adminUrl, ports), mysql: aliasesOf(pair.mysql.monitorUrl, ports) };
  await using product = await startProduct(productFolder);
  const { pid } = await product.startControl();

  progress(`Connecting ${NODES} nodes`);
  for (let cluster = 0; cluster < CLUSTERS; cluster++) {
    await product.call("POST", "/clusters", { name: `c${cluster}` });
    for (const [engine, openAlias] of Object.entries(aliases)) {
      const add = async (_: unknown, place: number): Promise<unknown> =>
        product.call("POST", `/clusters/c${cluster}/nodes`, {
          name: `${engine}-${place}`,
          engine,
          url: await openAlias(),
        });
      await Promise.all(Array.from({ length: NODES_PER_ENGINE }, add));
    }
  }
  const isJudged = async (): Promise<boolean> => {
    await untilMidInterval();
    return (await product.store.prisma.query.count({ where: { verdict: "safe" } })) >= CLUSTERS * DIGESTS;
  };
  await waitFor("every query to be judged", isJudged, { timeoutMs: 300_000 });
  for (let round = 0; round < WARM_UP_ROUNDS; round++) await pair.touchAll().then(untilMidInterval);

  const earlier = await readPolls(product);
  const polls = new Set(earlier);
  const start = { cpuMs: cpuMsOf(pid), atMs: performance.now() };
  let rssMb = 0;
  for (let round = 0; round < ROUNDS; round++) {
    // Only a node's last poll is stored, and two can be less than an interval apart.
    for (const wait of [() => pair.touchAll().then(() => sleep(POLL_MS / 3)), untilMidInterval]) {
      await wait();
      for (const poll of await readPolls(product)) polls.add(poll);
      rssMb = Math.max(rssMb, rssMbOf(pid));
    }
  }
  const elapsedMs = performance.now() - start.atMs;
  const usedCores = (cpuMsOf(pid) - start.cpuMs) / elapsedMs;
  // Polling backs off when answers are slow, as they are from two servers that play 200. That must not count as thrift.
  const pollShare = Math.min(1, (polls.size - earlier.length) / ((NODES * elapsedMs) / POLL_MS));
  return {
    keys: { fleetCores: rounded(usedCores / pollShare), fleetRssMb: rounded(rssMb) },
    details: {
      ...(await describeEngines(pair.mysql, pair.proxy)),
      usedCores: rounded(usedCores),
      pollShare: rounded(pollShare),
    },
  };
}
