"use client";
import { type ReactNode, useEffect, useState } from "react";
import { formatAgo, formatDateTime, zoneName } from "./format.ts";
import { useTimeZone } from "./zone.tsx";

/** An instant, as "5 min ago" with the full time on hover, or in full. */
export function Time({ at, full }: { at: string | number; full?: boolean }): ReactNode {
  const { timeZone } = useTimeZone();
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), 10_000);
    return () => clearInterval(timer);
  }, []);
  const date = new Date(at);
  const ms = date.getTime();
  const exact = formatDateTime(ms, timeZone);
  return (
    <time
      dateTime={date.toISOString()}
      title={`${exact} ${zoneName(ms, timeZone)}`}
      className="whitespace-nowrap"
      suppressHydrationWarning
    >
      {full ? exact : formatAgo(ms, Date.now())}
    </time>
  );
}
