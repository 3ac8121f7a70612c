"use client";
import { createContext, type ReactNode, use, useEffect, useMemo, useState } from "react";
import { savePreference } from "#shell/preferences.ts";

interface TimeZoneChoice {
  timeZone: string;
  setTimeZone: (timeZone: string) => void;
}

const TimeZoneContext = createContext<TimeZoneChoice>({ timeZone: "UTC", setTimeZone: () => {} });

/** `saved` is null until the person chooses; the browser's zone applies until then. */
export function TimeZoneProvider({ saved, children }: { saved: string | null; children: ReactNode }): ReactNode {
  const [timeZone, setState] = useState(saved ?? "UTC");
  useEffect(() => {
    if (!saved) setState(Intl.DateTimeFormat().resolvedOptions().timeZone);
  }, [saved]);
  const choice = useMemo(
    () => ({
      timeZone,
      setTimeZone(next: string): void {
        savePreference("time-zone", next);
        setState(next);
      },
    }),
    [timeZone],
  );
  return <TimeZoneContext value={choice}>{children}</TimeZoneContext>;
}

export function useTimeZone(): TimeZoneChoice {
  return use(TimeZoneContext);
}
