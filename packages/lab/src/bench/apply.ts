import { setTimeout as sleep } from "node:timers/promises";
import { OBSERVED_STATEMENTS } from "@cachedeck/core/safety/conduct";
import { runSql } from "../servers/client.ts";
import { type ProxysqlServer, startProxysql } from "../servers/proxysql.ts";
import { keepIn } from "../system/keep.ts";
import { waitFor } from "../system/wait.ts";
import { type Bench, percentile, type Result, timed } from "./measurement.ts";
import { type Product, startProduct } from "./product.ts";
import { describeEngines, startBackend, statementOf } from "./servers.ts";

const CLICKS = 15;
/** Not a divisor of the poll interval, so that some clicks meet a poll. */
const PAUSE_MS = 330;
const LONGEST_WAIT_MS = 60_000;

async function connectCluster(product: Product, name: string, proxies: readonly ProxysqlServer[]): Promise<number[]> {
  const statements = Array.from({ length: OBSERVED_STATEMENTS }, (_, place) => statementOf(place % CLICKS));
  await product.call("POST", "/clusters", { name });
  for (const [place, proxy] of proxies.entries()) {
    await runSql(proxy.clientUrl, ...statements);
    await product.call("POST", `/clusters/${name}/nodes`, {
      name: `proxy-${place}`,
      engine: "proxysql",
      url: proxy.adminUrl,
    });
  }
  const { prisma } = product.store;
  return waitFor("the queries to be judged safe", async () => {
    const polled = await prisma.nodeBaseline.count({ where: { node: { cluster: { name } } } });
    const safe = await prisma.query.findMany({
      where: { cluster: { name }, verdict: "safe", text: { contains: "items" } },
    });
    return polled === proxies.length && safe.length === CLICKS && safe.map(({ id }) => id);
  });
}

/** From sending the request until the control service has read the rule back from every proxy and stored that. */
async function click({ call, store }: Product, queryId: number): Promise<void> {
  const deadline = Date.now() + LONGEST_WAIT_MS;
  await call("PUT", `/queries/${queryId}/cache`, { ttl: "5s" });
  const isLive = `SELECT FROM "Cache" WHERE "queryId" = $1 AND state IN ('warming', 'serving')`;
  while ((await store.pool.query(isLive, [queryId])).rowCount === 0) {
    if (Date.now() > deadline) throw new Error(`The cache of query ${queryId} never went live.`);
    await sleep(3);
  }
}

export async function measureApply({ productFolder }: Bench): Promise<Result> {
  await using stack = new AsyncDisposableStack();
  const keep = keepIn(stack);
  const mysql = await keep(startBackend());
  await using product = await startProduct(productFolder);
  await product.startControl();

  const result: Result = { keys: {}, details: {} };
  for (const count of [1, 50]) {
    const proxies: ProxysqlServer[] = [];
    while (proxies.length < count) {
      const proxy = await keep(startProxysql({ backends: [mysql] }));
      if (proxies.push(proxy) === 1) Object.assign(result.details, await describeEngines(mysql, proxy));
    }
    const timesMs: number[] = [];
    for (const queryId of await connectCluster(product, `of-${count}`, proxies)) {
      await sleep(PAUSE_MS);
      timesMs.push((await timed(() => click(product, queryId))).ms);
    }
    result.keys[`applyMs${count}`] = percentile(timesMs, 0.5);
    result.details[`slowestMs${count}`] = percentile(timesMs, 1);
  }
  return result;
}
