import type { FigureName, Figures } from "@cachedeck/core/history/figures";
import clsx from "clsx";
import type { ReactNode } from "react";
import { Figure } from "#ui/figure.tsx";
import {
  DASH,
  type Format,
  formatChange,
  formatCores,
  formatCount,
  formatMs,
  formatNumber,
  formatPercent,
  formatRate,
} from "#ui/format.ts";

interface FigureWords {
  label: string;
  format: Format;
  /** The way in which a change is for the better. Traffic has none. */
  better?: "up" | "down";
}

export const FIGURES: Record<FigureName, FigureWords> = {
  calls: { label: "Calls", format: formatCount },
  callsPerSecond: { label: "Calls", format: formatRate },
  hits: { label: "Hits", format: formatCount },
  hitRatio: { label: "Hit ratio", format: formatPercent, better: "up" },
  meanMs: { label: "Mean", format: formatMs, better: "down" },
  p95Ms: { label: "p95", format: formatMs, better: "down" },
  backendP95Ms: { label: "Backend p95", format: formatMs, better: "down" },
  cpuMsPerCall: { label: "CPU per query", format: formatMs, better: "down" },
  cpuMsPerExecution: { label: "CPU per execution", format: formatMs, better: "down" },
  cpuCores: { label: "Backend CPU", format: formatCores, better: "down" },
  cpuSavedCores: { label: "CPU saved", format: formatCores, better: "up" },
};

const BOUNDS = { "at-least": "lower", "at-most": "upper", estimate: null, unknown: null } as const;

/** One figure, with the reason when it is missing or only a bound. */
export function FigureValue({ of, name }: { of: Figures | undefined; name: FigureName }): ReactNode {
  const note = of?.notes[name];
  return (
    <Figure value={of?.[name]} format={FIGURES[name].format} note={note?.message} bound={note && BOUNDS[note.kind]} />
  );
}

/** Changes under this share are noise, and get no colour. */
const NOTABLE_CHANGE = 0.1;
const NOTABLE_POINTS = 0.02;
const UNSEEN_CHANGE = 0.0005;

/** A ratio moves in points, anything else by a share of what it was. */
function describeChange(name: FigureName, before: number, after: number): { text: string; notable: boolean } {
  const difference = after - before;
  if (Math.abs(difference) <= UNSEEN_CHANGE * (name === "hitRatio" ? 1 : Math.abs(before)))
    return { text: "No change", notable: false };
  if (name === "hitRatio") {
    return { text: formatChange(difference).replace("%", " pts"), notable: Math.abs(difference) >= NOTABLE_POINTS };
  }
  if (before <= 0) return { text: `${difference > 0 ? "+" : ""}${FIGURES[name].format(difference)}`, notable: true };
  const change = difference / before;
  return {
    text: change >= 9 ? `×${formatNumber(after / before)}` : formatChange(change),
    notable: Math.abs(change) >= NOTABLE_CHANGE,
  };
}

export function Change({ name, before, after }: { name: FigureName; before: Figures; after: Figures }): ReactNode {
  const [from, to] = [before[name], after[name]];
  if (from === null || to === null) return <span className="text-faint">{DASH}</span>;
  const { text, notable } = describeChange(name, from, to);
  const { better } = FIGURES[name];
  const improved = better === (to > from ? "up" : "down");
  const judged = notable && better;
  return (
    <span
      className={clsx(
        "whitespace-nowrap",
        judged ? ["font-medium", improved ? "text-good" : "text-warn"] : "text-muted",
      )}
    >
      {text}
      {judged && <span className="sr-only">{improved ? ", better" : ", worse"}</span>}
    </span>
  );
}
