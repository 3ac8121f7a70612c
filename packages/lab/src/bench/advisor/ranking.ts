import { setTimeout as sleep } from "node:timers/promises";
import { opportunityOf } from "@cachedeck/core/advisor/ranking";
import { DEFAULT_SETTINGS } from "@cachedeck/core/advisor/settings";
import type { QueryCounts } from "@cachedeck/core/history/sample";
import { findAdvice } from "@cachedeck/db/advisor/stored";
import { readTraffic } from "@cachedeck/db/advisor/traffic";
import { setCache } from "@cachedeck/db/caches/change";
import { loadShop } from "../../shop/load.ts";
import { startTraffic } from "../../shop/traffic.ts";
import { rounded } from "../measurement.ts";
import { BENCH, type Rig } from "./rig.ts";

const TOP = 5;
const PHASE_MS = 60_000;
const SETTLE_MS = 10_000;
const { stalenessLimitMs } = DEFAULT_SETTINGS;

export interface RankingRow {
  /** Cores of backend CPU removed, with each cache at the TTL that one click gives it, and at the staleness limit. */
  coresOneClick: number;
  ofBestOneClick: number;
  coresAtLimit: number;
  ofBestAtLimit: number;
}

/** Every safe query is tried. They are cached together, since each one's CPU is measured apart from the others'. */
export async function measureRanking(
  rig: Rig,
  seed: number,
): Promise<{ forecastCores: number; rows: Record<string, RankingRow> }> {
  const { store } = rig;
  const { id: clusterId, mysql, proxies } = await rig.addCluster("shop", 2);
  await loadShop(mysql);
  const traffic = startTraffic({ urls: proxies.map(({ clientUrl }) => clientUrl), seed });
  async function watch(afterMs: number): Promise<Map<number, QueryCounts>> {
    await sleep(afterMs);
    const fromMs = Date.now();
    await sleep(PHASE_MS);
    return (await readTraffic(store.pool, { clusterId, fromMs, toMs: Date.now() })).counts;
  }

  try {
    const uncached = await watch(SETTLE_MS);
    const safe = await store.prisma.query.findMany({ where: { clusterId, proxied: true, verdict: "safe" } });
    const ids = safe.map(({ id }) => id);
    const advice = await findAdvice(store.prisma, { clusterId });
    const worthOf = (id: number): number => opportunityOf(advice.get(id)?.forecast, stalenessLimitMs)?.worth ?? 0;
    async function tryAll(ttlMs: number | undefined): Promise<(id: number) => number> {
      for (const id of ids) await setCache(store, BENCH, id, { ttlMs });
      const cached = await watch(stalenessLimitMs + SETTLE_MS);
      return (id) => {
        const [before, after] = [uncached.get(id), cached.get(id)];
        if (!before?.calls || !after?.calls) return 0;
        return ((before.cpuUs / before.calls - after.cpuUs / after.calls) * before.calls) / (PHASE_MS * 1000);
      };
    }
    const oneClick = await tryAll(undefined);
    const atLimit = await tryAll(stalenessLimitMs);

    const top = (by: (id: number) => number): number[] => ids.toSorted((a, b) => by(b) - by(a)).slice(0, TOP);
    const sum = (chosen: number[], of: (id: number) => number): number =>
      chosen.reduce((total, id) => total + of(id), 0);
    const rowOf = (chosen: number[]): RankingRow => ({
      coresOneClick: rounded(sum(chosen, oneClick)),
      ofBestOneClick: rounded(sum(chosen, oneClick) / sum(top(oneClick), oneClick)),
      coresAtLimit: rounded(sum(chosen, atLimit)),
      ofBestAtLimit: rounded(sum(chosen, atLimit) / sum(top(atLimit), atLimit)),
    });
    return {
      forecastCores: rounded(sum(top(worthOf), worthOf)),
      rows: {
        advisor: rowOf(top(worthOf)),
        "total time": rowOf(top((id) => uncached.get(id)?.backendTimeUs ?? 0)),
        calls: rowOf(top((id) => uncached.get(id)?.calls ?? 0)),
        "best found": rowOf(top(oneClick)),
      },
    };
  } finally {
    await traffic.stop();
  }
}
