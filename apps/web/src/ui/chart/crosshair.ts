import { useSyncExternalStore } from "react";

interface Crosshair {
  x: number;
  /** What x measures. Only charts of the same scale follow it. */
  scale: string;
  /** The chart under the pointer. */
  chartId: string;
}

let current: Crosshair | null = null;
const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function setCrosshair(next: Crosshair | null): void {
  current = next;
  for (const listener of listeners) listener();
}

/** The one crosshair that all charts on a page share. */
export function useCrosshair(): Crosshair | null {
  return useSyncExternalStore(
    subscribe,
    () => current,
    () => null,
  );
}
