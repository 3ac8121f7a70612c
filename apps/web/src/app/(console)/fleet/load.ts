import type { Outputs } from "#trpc/query-client.ts";

export const LIVE_RANGE = { from: "now-1m", to: "now" };

/** What a node, or several together, is doing now. `null` is not measured. */
export interface Load {
  queriesPerS: number | null;
  hitsPerS: number | null;
  connections: number | null;
}

export function loadsOf(totals: Outputs["history"]["nodeTotals"] | undefined): Map<number, Load> {
  return new Map(
    totals?.nodes.map(({ nodeId, rates, gauges }) => [
      nodeId,
      { queriesPerS: rates.queries ?? null, hitsPerS: rates.hits ?? null, connections: gauges.connections ?? null },
    ]),
  );
}

export function sumLoads(loads: readonly (Load | undefined)[]): Load {
  function sum(name: keyof Load): number | null {
    const known = loads.flatMap((load) => load?.[name] ?? []);
    return known.length > 0 ? known.reduce((total, value) => total + value) : null;
  }
  return { queriesPerS: sum("queriesPerS"), hitsPerS: sum("hitsPerS"), connections: sum("connections") };
}

export function shareFromCache(load: Load | undefined): number | null {
  return load?.queriesPerS && load.hitsPerS !== null ? Math.min(1, load.hitsPerS / load.queriesPerS) : null;
}
