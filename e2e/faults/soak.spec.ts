import { setTimeout as sleep } from "node:timers/promises";
import { withClient } from "@cachedeck/db/session";
import { runProgram } from "@cachedeck/lab/system/child";
import { expect, test } from "@playwright/test";
import { serviceOf, startRig } from "./rig.ts";

const MINUTES = Number(process.env.SOAK_MINUTES ?? 0);
const STEP_MS = 5000;

async function rssMb(pid: number): Promise<number> {
  return Math.round(Number(await runProgram("ps", ["-o", "rss=", "-p", String(pid)])) / 1024);
}

test("memory stays flat and no connection leaks", async () => {
  test.skip(MINUTES === 0, "Set SOAK_MINUTES to run it.");
  test.setTimeout((MINUTES + 10) * 60_000);
  await using stack = new AsyncDisposableStack();
  const { api, url, services, queryIds, relays, mysql, postgres, applications } = await startRig(stack, "5s");

  const samples = [];
  const endMs = performance.now() + MINUTES * 60_000;
  for (let step = 1; performance.now() < endMs; step++) {
    const id = queryIds[step % queryIds.length];
    await api("PUT", `/queries/${id}/cache`, { ttl: `${1000 + step}ms`, accept: ["shared-across-users"] });
    await Promise.all([
      api("GET", "/clusters/main/queries"),
      api("GET", `/queries/${id}/series`),
      fetch(`${url}/sign-in`).then((page) => page.text()),
    ]);
    if (step % 6 === 0) for (const relay of relays) relay.cut();
    await sleep(STEP_MS);
    const [{ backend }] = await mysql.query(
      "SELECT COUNT(*) AS backend FROM performance_schema.threads WHERE PROCESSLIST_USER = 'cachedeck'",
    );
    const { rowCount: store } = await withClient(postgres.url, (client) =>
      client.query("SELECT FROM pg_stat_activity WHERE backend_type = 'client backend'"),
    );
    const proxies = relays.reduce((sum, relay) => sum + relay.connections(), 0);
    samples.push({
      controlMb: await rssMb(services.control.pid),
      webMb: await rssMb(await serviceOf(services.web)),
      store,
      backend,
      proxies,
    });
  }

  // The first quarter is warm-up.
  const quarter = Math.floor(samples.length / 4);
  const median = (name: string, from: number) =>
    samples
      .slice(from, from + quarter)
      .map((sample) => sample[name])
      .sort((a, b) => a - b)[quarter >> 1];
  const quarters = Object.fromEntries(
    Object.keys(samples[0]).map((name) => [name, [0, 1, 2, 3].map((index) => median(name, index * quarter))]),
  );
  console.log(`Medians of each quarter of ${MINUTES} minutes: ${JSON.stringify(quarters)}`);
  for (const [name, [, second, , last]] of Object.entries(quarters)) {
    expect(last, name).toBeLessThanOrEqual(name.endsWith("Mb") ? second * 1.15 : second + 2);
  }
  expect(applications.flatMap(({ tally }) => tally.errors)).toEqual([]);
});
