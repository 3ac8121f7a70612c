"use client";
import { LONGEST_RANGE_MS } from "@cachedeck/core/history/tiers";
import clsx from "clsx";
import { ChevronLeft, ChevronRight, ZoomOut } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "#ui/button.tsx";
import { Tooltip } from "#ui/tooltip.tsx";
import { fixedRange, type Range, useRange } from "./range.ts";
import { RangeField } from "./range-field.tsx";
import { resolveRange } from "./resolve.ts";

/** A range of that length that follows the present. */
function tail(spanMs: number): Range {
  const minutes = Math.max(1, Math.round(spanMs / 60_000));
  const length = minutes % 2880 === 0 ? `${minutes / 1440}d` : minutes % 60 === 0 ? `${minutes / 60}h` : `${minutes}m`;
  return { from: spanMs >= LONGEST_RANGE_MS ? "now-5y" : `now-${length}`, to: "now" };
}

/** The page's range, kept in the address. */
export function RangePicker(): ReactNode {
  const { range, setRange } = useRange();
  const live = range.to === "now";

  /** Moves each end by a share of the length. A range that reaches the present goes live. */
  function move(fromShare: number, toShare: number): void {
    const { fromMs, toMs } = resolveRange(range, Date.now()) ?? { fromMs: 0, toMs: 0 };
    const [startMs, endMs] = [fromMs + fromShare * (toMs - fromMs), toMs + toShare * (toMs - fromMs)];
    const spanMs = endMs - startMs;
    setRange(endMs >= Date.now() || spanMs >= LONGEST_RANGE_MS ? tail(spanMs) : fixedRange(startMs, endMs));
  }

  function toggleLive(): void {
    const period = resolveRange(range, Date.now());
    if (period) setRange(live ? fixedRange(period.fromMs, period.toMs) : tail(period.toMs - period.fromMs));
  }

  const steps = [
    { label: "Earlier", Icon: ChevronLeft, onClick: () => move(-1, -1) },
    { label: "Later", Icon: ChevronRight, onClick: () => move(1, 1), disabled: live },
    { label: "Zoom out", Icon: ZoomOut, onClick: () => move(-0.5, 0.5) },
  ];
  return (
    <div className="flex items-center gap-2">
      <div className="flex max-md:hidden">
        {steps.map(({ label, Icon, ...button }) => (
          <Tooltip key={label} content={label}>
            <Button variant="ghost" icon aria-label={label} className="w-7!" {...button}>
              <Icon />
            </Button>
          </Tooltip>
        ))}
      </div>
      <RangeField label="Time range" range={range} onChange={setRange} />
      <Tooltip content={live ? "Following the present. Click to hold still." : "Follow the present"}>
        <Button aria-pressed={live} onClick={toggleLive}>
          <span className={clsx("size-1.5 rounded-full", live ? "bg-cache ring-3 ring-cache/20" : "bg-line-strong")} />
          <span className={clsx("ml-0.5", !live && "text-faint")}>Live</span>
        </Button>
      </Tooltip>
    </div>
  );
}
