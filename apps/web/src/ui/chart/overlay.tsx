"use client";
import { clsx } from "clsx";
import { bisectCenter } from "d3-array";
import { type KeyboardEvent, type PointerEvent, type ReactNode, useEffect, useId, useState } from "react";
import { COLORS } from "./colors.ts";
import { setCrosshair, useCrosshair } from "./crosshair.ts";
import { type Axes, leftOf, MARGIN } from "./plot.tsx";
import { type Marker, type Series, valueAt } from "./series.ts";

/** As a share of the axis: how near a marker counts as on it, and the least drag that zooms. */
const REACH = 0.02;
/** Markers are drawn at this many places along the axis, however many there are. */
const MARKER_PLACES = 400;
const MARKERS_LISTED = 4;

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

export interface OverlayProps {
  /** Names it for screen readers. */
  label: string;
  series: Series[];
  axes: Axes;
  /** What x measures. Charts of one scale share a crosshair. */
  scale: string;
  /** Where the crosshair can rest, in order. */
  stops: number[];
  describeX: (x: number) => string;
  markers?: Marker[];
  onZoom?: (from: number, to: number) => void;
}

/** What lies over the lines: markers, crosshair, readout and the zoom selection. React keeps every label as text. */
export function Overlay({
  label,
  series,
  axes,
  scale,
  stops,
  describeX,
  markers = [],
  onZoom,
}: OverlayProps): ReactNode {
  const { from, to, format } = axes;
  const chartId = useId();
  const crosshair = useCrosshair();
  const [drag, setDrag] = useState<{ start: number; end: number } | null>(null);
  // A chart that goes away under the pointer hears no "leave".
  useEffect(() => () => setCrosshair(null), []);

  const span = to - from;
  const isInView = ({ x }: { x: number }): boolean => x >= from && x <= to;
  // A live range moves on from under a resting crosshair, which its own chart then keeps at the edge.
  const pointed =
    crosshair?.scale === scale && (crosshair.chartId === chartId || isInView(crosshair)) ? crosshair : null;
  const place = pointed ? bisectCenter(stops, pointed.x) : stops.length;
  const at = stops[place];
  const spoken = at ?? stops.at(-1) ?? to;
  const readings = series.map((line) => ({ line, text: format(valueAt(line, spoken)) }));
  const isOwn = pointed?.chartId === chartId;
  const near = markers.filter(({ x }) => isOwn && Math.abs(x - pointed.x) <= REACH * span);
  const [dragFrom, dragTo] = drag ? [Math.min(drag.start, drag.end), Math.max(drag.start, drag.end)] : [from, from];

  function point({ clientX, currentTarget }: PointerEvent): number {
    const box = currentTarget.getBoundingClientRect();
    const x = from + Math.max(0, Math.min(1, (clientX - box.left) / box.width)) * span;
    setCrosshair({ x, scale, chartId });
    return x;
  }

  function press(event: PointerEvent): void {
    const x = point(event);
    if (!onZoom || event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    setDrag({ start: x, end: x });
  }

  function move(event: PointerEvent): void {
    const end = point(event);
    if (drag) setDrag({ ...drag, end });
  }

  function release(): void {
    if (dragTo - dragFrom >= REACH * span) onZoom?.(dragFrom, dragTo);
    setDrag(null);
  }

  function step(event: KeyboardEvent): void {
    const places: Record<string, number> = {
      ArrowLeft: place - 1,
      ArrowRight: pointed ? place + 1 : 0,
      Home: 0,
      End: stops.length - 1,
    };
    const x = stops[places[event.key] ?? -1];
    if (x === undefined) return;
    event.preventDefault();
    setCrosshair({ x, scale, chartId });
  }

  return (
    <div
      role="slider"
      tabIndex={0}
      aria-label={label}
      aria-valuemin={from}
      aria-valuemax={to}
      aria-valuenow={spoken}
      aria-valuetext={[describeX(spoken), ...readings.map(({ line, text }) => `${line.name} ${text}`)].join(", ")}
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
      {[...Map.groupBy(markers.filter(isInView), ({ x }) => Math.round(((x - from) / span) * MARKER_PLACES))].map(
        ([slot, [marker]]) => (
          <span
            key={slot}
            className="absolute -top-1.5 bottom-0 border-l border-dashed border-current/40"
            style={{ left: `${(100 * slot) / MARKER_PLACES}%`, color: COLORS[marker?.color ?? "neutral"] }}
          >
            <span className="absolute -top-1 -left-[3.5px] size-1.5 rotate-45 bg-current" />
          </span>
        ),
      )}
      {drag && (
        <span
          className="absolute inset-y-0 border-x border-accent/50 bg-accent/10"
          style={{ left: leftOf(dragFrom, axes), width: leftOf(from + dragTo - dragFrom, axes) }}
        />
      )}
      {at !== undefined && (
        <div
          className="pointer-events-none absolute inset-y-0 border-l border-faint"
          style={{ left: leftOf(at, axes) }}
        >
          <div
            className={clsx(
              "floating absolute top-0 z-20 flex w-max max-w-[min(18rem,40vw)] flex-col gap-1 rounded-md px-2.5 py-2 text-xs",
              at > from + span / 2 ? "right-2.5" : "left-2.5",
            )}
          >
            {isOwn && <span className="text-faint">{describeX(at)}</span>}
            {readings.map(({ line, text }) => (
              <span key={line.name} className="flex items-center gap-1.5">
                <Swatch series={line} />
                <span className="truncate text-muted">{line.name}</span>
                <span className="ml-auto pl-3 font-medium whitespace-nowrap">{text}</span>
              </span>
            ))}
            {near.slice(0, MARKERS_LISTED).map((marker) => (
              <span key={`${marker.x} ${marker.label}`} className="line-clamp-3 border-t pt-1 wrap-anywhere">
                {marker.label}
              </span>
            ))}
          </div>
        </div>
      )}
    </div>
  );
}
