"use client";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useCacheControls } from "#caches/controls.ts";
import { isTrouble } from "#caches/state.tsx";
import { FigureValue } from "#figures/figures.tsx";
import { useTotals } from "#figures/history.ts";
import { useRange } from "#time/range.ts";
import { useTRPC } from "#trpc/client.tsx";
import { formatCores, formatCount, formatRate, plural } from "#ui/format.ts";
import { Stat, Stats } from "#ui/stat.tsx";

export function CacheTotals(): ReactNode {
  const trpc = useTRPC();
  const { name } = useCacheControls().cluster;
  const { range } = useRange();
  const list = useQuery(trpc.caches.list.queryOptions({ name })).data;
  const total = useTotals({ name }, range).data;
  if (!list || list.items.length + list.foreign.length === 0) return null;
  const caches = list.items.map(({ cache }) => cache);
  const troubled = caches.filter(({ state }) => isTrouble(state)).length;
  const drifted = caches.filter(({ nodes }) => nodes.some(({ state }) => state === "drift")).length;
  return (
    <Stats>
      <Stat
        label="Serving"
        value={formatCount(caches.filter(({ state }) => state === "serving").length)}
        detail={`of ${plural(caches.length, "cache")}`}
      />
      <Stat
        label="Need attention"
        value={<span className={troubled > 0 ? "text-warn" : undefined}>{formatCount(troubled)}</span>}
        detail={drifted > 0 ? `${formatCount(drifted)} edited by hand` : "No drift"}
      />
      <Stat
        label="Hit ratio"
        value={<FigureValue of={total} name="hitRatio" />}
        detail={`of all calls, ${formatRate(total?.callsPerSecond)}`}
      />
      <Stat
        label="CPU saved"
        value={<FigureValue of={total} name="cpuSavedCores" />}
        detail={`Backends still use ${formatCores(total?.cpuCores)}`}
      />
    </Stats>
  );
}
