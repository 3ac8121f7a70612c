import { setTimeout as sleep } from "node:timers/promises";
import { pointAt } from "@cachedeck/core/advisor/forecast/curve";
import { findAdvice } from "@cachedeck/db/advisor/stored";
import { readTraffic } from "@cachedeck/db/advisor/traffic";
import { setCache } from "@cachedeck/db/caches/change";
import { Random } from "../../shop/random.ts";
import { rounded } from "../measurement.ts";
import { CASES } from "./forecasts.ts";
import { BENCH, type Rig } from "./rig.ts";
import { createItems, sendTraffic } from "./traffic.ts";

const AT_MS = { forecast: 60_000, measure: 100_000, end: 220_000 };
const CHOSEN = ["two_accounts_for_5000_ms", "zipf_07_for_20000_ms", "uniform_20_for_1000_ms"];

/** Readyset shares entries among accounts and refreshes them, so it saves less than it hits. */
export async function measureReadyset(rig: Rig, seed: number): Promise<Record<string, object>> {
  const { store } = rig;
  const { id: clusterId, mysql, readyset } = await rig.addReadysetCluster("readyset");
  await createItems(mysql);
  const random = new Random(seed);
  const cases = CASES.filter(({ name }) => CHOSEN.includes(name));
  const calls = cases.flatMap((each) => each.calls(random, AT_MS.end).map((call) => ({ ...call, name: each.name })));
  const startedAtMs = Date.now();
  const traffic = sendTraffic([readyset], calls, random, startedAtMs);

  await sleep(AT_MS.forecast);
  const advice = await findAdvice(store.prisma, { clusterId });
  const ids = new Map<string, number>();
  for (const { name, ttlMs } of cases) {
    const { id } = await store.prisma.query.findFirstOrThrow({
      where: { clusterId, proxied: true, text: { contains: name } },
    });
    await setCache(store, BENCH, id, { ttlMs, accept: ["shared-across-users"] });
    ids.set(name, id);
  }
  await traffic;
  const period = { fromMs: startedAtMs + AT_MS.measure, toMs: startedAtMs + AT_MS.end };
  const { counts } = await readTraffic(store.pool, { clusterId, ...period });
  return Object.fromEntries(
    cases.map(({ name, ttlMs }) => {
      const id = ids.get(name) ?? 0;
      const curve = advice.get(id)?.forecast?.curve;
      const forecast = curve && pointAt(curve, ttlMs);
      const { calls = 0, hits = 0, executions = 0 } = counts.get(id) ?? {};
      const row = {
        real: readyset.real,
        perSecond: rounded((calls * 1000) / (period.toMs - period.fromMs)),
        forecastHits: forecast?.hitRatio,
        measuredHits: rounded(hits / calls),
        forecastSaved: forecast?.saved,
        measuredSaved: rounded(1 - executions / calls),
      };
      return [name, row];
    }),
  );
}
