import type { Series, Marker as StoredMarker, Totals } from "@cachedeck/api/history/outputs";
import type { Figures } from "@cachedeck/core/history/figures";
import { NOTES } from "@cachedeck/core/history/notes";
import type { Period } from "@cachedeck/core/history/period";
import type { Marker, Point } from "#ui/chart/series.ts";

/** A range point by point, and as a whole. */
export interface History extends Series {
  total: Totals;
}

export function endsOf({ from, to }: { from: string; to: string }): Period {
  return { fromMs: Date.parse(from), toMs: Date.parse(to) };
}

/** `shiftMs` moves an earlier period onto a later one. */
export function pointsOf({ points }: Series, read: (figures: Figures) => number | null, shiftMs = 0): Point[] {
  return points.map((point) => [Date.parse(point.at) + shiftMs, read(point)]);
}

export function markersOf(markers: StoredMarker[] = []): Marker[] {
  return markers.map(({ at, kind, summary }) => ({
    x: Date.parse(at),
    label: summary,
    color: kind.startsWith("cache.") ? "cache" : kind.startsWith("note") ? "accent" : "neutral",
  }));
}

/** Marks where a flat line is only an average over an outage. */
export function spreadMarkers({ points }: Series): Marker[] {
  return points
    .filter(({ coverage }, index) => coverage === "spread" && points[index - 1]?.coverage !== "spread")
    .map(({ at }) => ({ x: Date.parse(at), label: NOTES.spread.message, color: "warn" }));
}
