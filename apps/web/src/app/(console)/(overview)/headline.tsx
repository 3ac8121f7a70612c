"use client";
import { lengthOf } from "@cachedeck/core/history/period";
import type { ReactNode } from "react";
import { useCacheControls } from "#caches/controls.ts";
import { shifted, shiftOf } from "#figures/earlier.ts";
import { Change, FIGURES, FigureValue } from "#figures/figures.tsx";
import { useHistory, useTotals } from "#figures/history.ts";
import { endsOf } from "#figures/series.ts";
import { useRange } from "#time/range.ts";
import { useTimeZone } from "#time/zone.tsx";
import { Sparkline } from "#ui/chart/sparkline.tsx";
import { Stat, Stats } from "#ui/stat.tsx";

const HEADLINES = [
  ["hitRatio", "cache"],
  ["cpuSavedCores", "cache"],
  ["p95Ms", "accent"],
  ["callsPerSecond", "accent"],
] as const;

export function Headline(): ReactNode {
  const { name } = useCacheControls().cluster;
  const { range } = useRange();
  const { timeZone } = useTimeZone();
  const now = useHistory({ name }, range).data;
  const ends = now && endsOf(now);
  const weekMs = ends && shiftOf("7d", ends.toMs, timeZone);
  const lastWeek = useTotals({ name }, ends && weekMs ? shifted(ends, weekMs) : null, false).data;
  // In a cluster's first week, the period just before is all there is to compare with.
  const isYoung = lastWeek?.polledMs === 0;
  const previous = useTotals({ name }, ends && isYoung ? shifted(ends, lengthOf(ends)) : null, false).data;
  const then = isYoung ? previous : lastWeek;
  return (
    <Stats>
      {HEADLINES.map(([figure, color]) => {
        const detail =
          now && then && then[figure] !== null ? (
            <>
              <Change name={figure} before={then} after={now.total} /> from {FIGURES[figure].format(then[figure])}{" "}
              {isYoung ? "the period before" : "last week"}
            </>
          ) : (
            <span className={then ? undefined : "invisible"}>No earlier figure yet</span>
          );
        return (
          <Stat
            key={figure}
            label={FIGURES[figure].label}
            value={<FigureValue of={now?.total} name={figure} />}
            detail={detail}
          >
            <Sparkline values={now?.points.map((point) => point[figure]) ?? []} color={color} width={88} height={26} />
          </Stat>
        );
      })}
    </Stats>
  );
}
