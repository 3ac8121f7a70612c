"use client";
import clsx from "clsx";
import { type KeyboardEvent, type PointerEvent, type ReactNode, useEffect, useId, useState } from "react";
import type { Format } from "../format.ts";
import { type ChartColor, COLORS } from "./colors.ts";
import { setCrosshair, useCrosshair } from "./crosshair.ts";
import { MARGIN, nearest, type Series } from "./option.ts";

const MIN_DRAG_PX = 8;
const MARKER_REACH_PX = 8;
const MARKERS_LISTED = 4;

export interface Marker {
  atMs: number;
  label: string;
  color?: ChartColor;
}

export function Swatch({ series }: { series: Series }): ReactNode {
  return (
    <span
      className={clsx(
        "w-2.5 shrink-0",
        series.style === "dashed" ? "border-t-2 border-dotted" : "rounded-full border-t-3",
      )}
      style={{ borderColor: COLORS[series.color] }}
    />
  );
}

interface OverlayProps {
  label: string;
  series: Series[];
  markers: Marker[];
  fromMs: number;
  toMs: number;
  width: number;
  format: Format;
  formatTime: (ms: number) => string;
  onZoom?: (fromMs: number, toMs: number) => void;
}

/** What lies over the lines: markers, crosshair, readout and the zoom selection. React keeps every label as text. */
export function Overlay(props: OverlayProps): ReactNode {
  const { label, series, markers, fromMs, toMs, width, format, formatTime, onZoom } = props;
  const chartId = useId();
  const crosshair = useCrosshair();
  const [drag, setDrag] = useState<{ startMs: number; endMs: number } | null>(null);
  // A chart that goes away under the pointer hears no "leave".
  useEffect(() => () => setCrosshair(null), []);
  const msPerPx = (toMs - fromMs) / width;
  const px = (ms: number): number => Math.max(0, Math.min(width, (ms - fromMs) / msPerPx));
  const points = series[0]?.points ?? [];
  const inView = crosshair && crosshair.x >= fromMs && crosshair.x <= toMs ? crosshair : null;
  const atMs = inView ? nearest(points, inView.x)?.[0] : undefined;
  const near = markers.filter((marker) => inView && Math.abs(marker.atMs - inView.x) <= MARKER_REACH_PX * msPerPx);

  function timeAt(event: PointerEvent): number {
    const offset = event.clientX - event.currentTarget.getBoundingClientRect().left;
    return Math.round(fromMs + Math.max(0, Math.min(width, offset)) * msPerPx);
  }

  function press(event: PointerEvent): void {
    setCrosshair({ x: timeAt(event), chartId });
    if (!onZoom || event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    setDrag({ startMs: timeAt(event), endMs: timeAt(event) });
  }

  function move(event: PointerEvent): void {
    setCrosshair({ x: timeAt(event), chartId });
    if (drag) setDrag({ ...drag, endMs: timeAt(event) });
  }

  function release(): void {
    if (drag && Math.abs(drag.endMs - drag.startMs) >= MIN_DRAG_PX * msPerPx) {
      onZoom?.(Math.min(drag.startMs, drag.endMs), Math.max(drag.startMs, drag.endMs));
    }
    setDrag(null);
  }

  function step(event: KeyboardEvent): void {
    const index = atMs === undefined ? points.length : points.findIndex(([x]) => x === atMs);
    const moves: Record<string, number> = {
      ArrowLeft: index - 1,
      ArrowRight: index + 1,
      Home: 0,
      End: points.length - 1,
    };
    const point = points[moves[event.key] ?? -1];
    if (!point) return;
    event.preventDefault();
    setCrosshair({ x: point[0], chartId });
  }

  const readings = series.map((line) => ({ line, text: format(nearest(line.points, atMs ?? toMs)?.[1]) }));
  return (
    <div
      role="slider"
      tabIndex={0}
      aria-label={`${label} over time`}
      aria-valuemin={fromMs}
      aria-valuemax={toMs}
      aria-valuenow={atMs ?? toMs}
      aria-valuetext={[formatTime(atMs ?? toMs), ...readings.map(({ line, text }) => `${line.name} ${text}`)].join(
        ", ",
      )}
      className="absolute cursor-crosshair touch-pan-y select-none"
      style={MARGIN}
      onPointerDown={press}
      onPointerMove={move}
      onPointerUp={release}
      onPointerCancel={() => setDrag(null)}
      onPointerLeave={() => setCrosshair(null)}
      onBlur={() => setCrosshair(null)}
      onKeyDown={step}
    >
      {[...Map.groupBy(markers, (marker) => Math.round(px(marker.atMs)))].map(([left, [marker]]) => (
        <span
          key={left}
          className="absolute -top-1.5 bottom-0 border-l border-dashed border-current/40"
          style={{ left, color: COLORS[marker?.color ?? "neutral"] }}
        >
          <span className="absolute -top-1 -left-[3.5px] size-1.5 rotate-45 bg-current" />
        </span>
      ))}
      {drag && (
        <span
          className="absolute inset-y-0 border-x border-accent/50 bg-accent/10"
          style={{ left: px(Math.min(drag.startMs, drag.endMs)), width: Math.abs(px(drag.endMs) - px(drag.startMs)) }}
        />
      )}
      {atMs !== undefined && (
        <>
          <span className="absolute inset-y-0 border-l border-faint" style={{ left: px(atMs) }} />
          <div
            className="floating pointer-events-none absolute top-0 z-20 flex w-max max-w-[min(18rem,48vw)] flex-col gap-1 rounded-md px-2.5 py-2 text-xs"
            style={px(atMs) > width / 2 ? { right: width - px(atMs) + 10 } : { left: px(atMs) + 10 }}
          >
            {inView?.chartId === chartId && <span className="text-faint">{formatTime(atMs)}</span>}
            {readings.map(({ line, text }) => (
              <span key={line.name} className="flex items-center gap-1.5">
                <Swatch series={line} />
                <span className="truncate text-muted">{line.name}</span>
                <span className="ml-auto pl-3 font-medium whitespace-nowrap">{text}</span>
              </span>
            ))}
            {inView?.chartId === chartId &&
              near.slice(0, MARKERS_LISTED).map((marker) => (
                <span key={`${marker.atMs} ${marker.label}`} className="line-clamp-3 border-t pt-1 wrap-anywhere">
                  {marker.label}
                </span>
              ))}
          </div>
        </>
      )}
    </div>
  );
}
