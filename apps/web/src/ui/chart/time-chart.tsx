"use client";
import { type ReactNode, useCallback, useMemo, useState } from "react";
import { formatDateTime, zoneName } from "#time/format.ts";
import { timeTicks } from "#time/ticks.ts";
import { useTimeZone } from "#time/zone.tsx";
import type { Format } from "../format.ts";
import { buildOption, MARGIN, type Series } from "./option.ts";
import { type Marker, Overlay, Swatch } from "./overlay.tsx";
import { Plot } from "./plot.tsx";

const PX_PER_TICK = 80;
const LABEL_HALF_PX = 28;

interface TimeChartProps {
  title: string;
  /** Beside the title: the figure for the whole range. */
  summary?: ReactNode;
  /** Points are `[ms, value]`, in order. */
  series: Series[];
  fromMs: number;
  toMs: number;
  format: Format;
  /** Fixes the top of the axis: 1 for a ratio. */
  max?: number;
  markers?: Marker[];
  threshold?: { label: string; value: number };
  /** Shown when no point has a value. */
  empty?: string;
  height?: number;
  actions?: ReactNode;
  onZoom?: (fromMs: number, toMs: number) => void;
}

export function TimeChart(props: TimeChartProps): ReactNode {
  const { title, summary, series, fromMs, toMs, format, max, markers = [], threshold, actions, onZoom } = props;
  const { empty = "Nothing was measured in this range.", height = 180 } = props;
  const { timeZone } = useTimeZone();
  const [width, setWidth] = useState(0);
  const measure = useCallback((element: HTMLDivElement) => {
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  const lines = useMemo((): Series[] => {
    if (!threshold) return series;
    const points: Series["points"] = [fromMs, toMs].map((ms) => [ms, threshold.value]);
    return [...series, { name: threshold.label, color: "warn", style: "dashed", points }];
  }, [series, threshold, fromMs, toMs]);
  const option = useMemo(() => {
    const { ticks, label } = timeTicks(fromMs, toMs, width / PX_PER_TICK, timeZone);
    // A label at the very start would run into the zone's name, and one at the very end would be cut off.
    const clearMs = ((toMs - fromMs) / width) * LABEL_HALF_PX;
    const inside = ticks.filter((ms) => ms > fromMs + clearMs && ms < toMs - clearMs);
    return buildOption(lines, { from: fromMs, to: toMs, ticks: inside, formatTick: label, format, max });
  }, [lines, fromMs, toMs, format, max, width, timeZone]);
  const measured = series.some(({ points }) => points.some(([, value]) => value !== null));

  return (
    <figure className="card min-w-0 px-4 pt-3 pb-2">
      <figcaption className="flex min-h-6 flex-wrap items-center gap-x-3 gap-y-1">
        <span className="font-medium">{title}</span>
        {summary && <span className="text-muted">{summary}</span>}
        <span className="ml-auto flex flex-wrap items-center gap-x-3 text-xs text-muted">
          {lines.length > 1 &&
            lines.map((line) => (
              <span key={line.name} className="flex items-center gap-1.5">
                <Swatch series={line} />
                {line.name}
              </span>
            ))}
          {actions}
        </span>
      </figcaption>
      <div ref={measure} className="relative -ml-2" style={{ height }}>
        {!measured && (
          <p className="grid h-full place-items-center px-8 text-center text-balance text-faint">{empty}</p>
        )}
        {measured && width > 0 && (
          <>
            <Plot option={option} width={width} height={height} />
            <span className="absolute bottom-0.5 left-2 text-[10px]/4 text-faint">{zoneName(toMs, timeZone)}</span>
            <Overlay
              label={title}
              series={lines}
              markers={markers.filter(({ atMs }) => atMs >= fromMs && atMs <= toMs)}
              fromMs={fromMs}
              toMs={toMs}
              width={width - MARGIN.left - MARGIN.right}
              format={format}
              formatTime={(ms) => `${formatDateTime(ms, timeZone)} ${zoneName(ms, timeZone)}`}
              onZoom={onZoom}
            />
          </>
        )}
      </div>
    </figure>
  );
}
