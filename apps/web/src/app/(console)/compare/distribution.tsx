"use client";
import type { Comparison } from "@cachedeck/api/history/outputs";
import { toCsv } from "@cachedeck/core/history/csv";
import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { CsvButton } from "#figures/csv.tsx";
import { formatMs, formatPercent } from "#ui/format.ts";

const SIDES = [
  { side: "before", label: "Before", fill: "bg-faint/45" },
  { side: "after", label: "After", fill: "bg-database" },
] as const;

/** Ten bars make a decade. A narrow spread of durations gets labels between the decades too. */
function isLabelled(toMs: number, barCount: number): boolean {
  const step = Math.abs(Math.round(Math.log10(toMs) * 10) % 10);
  return step === 0 || (barCount <= 20 && step === 5) || barCount <= 5;
}

/** Each period as shares of its own executions, so that periods of any length and traffic compare. */
export function Distribution({
  comparison: { distribution: bars, cluster, after },
}: {
  comparison: Comparison;
}): ReactNode {
  const [pointed, setPointed] = useState<number | null>(null);
  const totalOf = (side: "before" | "after"): number => bars.reduce((sum, bar) => sum + bar[side], 0) || 1;
  const totals = { before: totalOf("before"), after: totalOf("after") };
  const shares = bars.map((bar) => ({ ...bar, before: bar.before / totals.before, after: bar.after / totals.after }));
  const top = Math.max(...shares.flatMap((bar) => [bar.before, bar.after]));
  const bar = shares[pointed ?? -1];
  const header = ["fromMs", "toMs", "before", "after"] as const;
  const file = {
    filename: `${cluster}-distribution.csv`,
    text: toCsv(
      header,
      bars.map((each) => header.map((name) => each[name])),
    ),
  };
  const reading =
    bar &&
    `${formatMs(bar.fromMs)} to ${formatMs(bar.toMs)}: ${formatPercent(bar.before)} before, ${formatPercent(bar.after)} after`;

  return (
    <figure className="card flex min-h-56 min-w-0 flex-col px-4 pt-3 pb-2">
      <figcaption className="flex flex-wrap items-center gap-x-3">
        <span className="mr-auto font-medium">Latency distribution</span>
        {SIDES.map(({ label, fill }) => (
          <span key={label} className="flex items-center gap-1.5 text-xs text-muted">
            <span className={clsx("size-2 rounded-xs", fill)} />
            {label}
          </span>
        ))}
        {bars.length > 0 && <CsvButton size="sm" what="the distribution" read={() => file} />}
        <span className="w-full truncate text-xs text-faint">
          {reading ?? "Share of backend executions by duration. Hits are not in it."}
        </span>
      </figcaption>
      {bars.length === 0 ? (
        <p className="grid flex-1 place-items-center px-8 text-center text-balance text-faint">
          {after.notes.backendP95Ms?.message}
        </p>
      ) : (
        <div className="relative mt-5 mb-5 ml-10 flex flex-1 border-t border-b border-b-line-strong has-focus-visible:outline-2 has-focus-visible:outline-accent">
          <span className="absolute -top-2 right-full pr-2 text-[11px]/4 text-faint">{formatPercent(top)}</span>
          <span className="absolute right-full -bottom-2 pr-2 text-[11px]/4 text-faint">0</span>
          <input
            type="range"
            aria-label="Latency distribution"
            aria-valuetext={reading}
            className="sr-only"
            max={bars.length - 1}
            value={pointed ?? 0}
            onChange={(event) => setPointed(Number(event.target.value))}
            onFocus={() => setPointed(0)}
            onBlur={() => setPointed(null)}
          />
          {shares.map((each, index) => (
            <div
              key={each.toMs}
              className={clsx("relative flex min-w-0 flex-1 items-end px-[0.15%]", index === pointed && "bg-hover")}
              onPointerEnter={() => setPointed(index)}
              onPointerLeave={() => setPointed(null)}
            >
              {SIDES.map(({ side, fill }) => (
                <span
                  key={side}
                  className={clsx("flex-1 rounded-t-xs", fill, each[side] > 0 && "min-h-px")}
                  style={{ height: `${(each[side] / top) * 100}%` }}
                />
              ))}
              {isLabelled(each.toMs, bars.length) && index < bars.length - 1 && (
                <span className="absolute top-full right-0 translate-x-1/2 pt-1.5 text-[11px]/4 whitespace-nowrap text-faint">
                  {formatMs(each.toMs)}
                </span>
              )}
            </div>
          ))}
        </div>
      )}
    </figure>
  );
}
