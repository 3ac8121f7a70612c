import type { CacheInfo } from "@cachedeck/api/caches/outputs";
import type { ReactNode } from "react";
import { Badge, type Tone } from "#ui/badge.tsx";

type State = CacheInfo["state"] | CacheInfo["nodes"][number]["state"];

export const STATES: Record<State, { label: string; tone: Tone }> = {
  applying: { label: "Applying", tone: "accent" },
  building: { label: "Building", tone: "accent" },
  warming: { label: "Warming", tone: "accent" },
  serving: { label: "Serving", tone: "good" },
  "not-serving": { label: "Not serving", tone: "warn" },
  partial: { label: "Partial", tone: "warn" },
  blocked: { label: "Blocked", tone: "warn" },
  drift: { label: "Drift", tone: "warn" },
  unreachable: { label: "Unreachable", tone: "danger" },
  withdrawn: { label: "Withdrawn", tone: "danger" },
  failed: { label: "Failed", tone: "danger" },
  paused: { label: "Paused", tone: "neutral" },
  removed: { label: "Removed", tone: "neutral" },
};

export function isTrouble(state: State): boolean {
  return STATES[state].tone === "warn" || STATES[state].tone === "danger";
}

export function troubleFirst(a: { state: State }, b: { state: State }): number {
  return Number(isTrouble(b.state)) - Number(isTrouble(a.state));
}

export function StateBadge({ state }: { state: State }): ReactNode {
  const { label, tone } = STATES[state];
  return (
    <Badge tone={tone} dot={tone === "accent" ? "pulse" : true}>
      {label}
    </Badge>
  );
}

/** A cache's state, in the most telling word: a hand edit and a withdrawal need a person, so they are named. */
export function CacheState({ cache }: { cache: CacheInfo }): ReactNode {
  if (cache.wanted === "withdrawn") return <StateBadge state="withdrawn" />;
  if (cache.nodes.some(({ state }) => state === "drift")) return <StateBadge state="drift" />;
  if (cache.wanted === "removed") return <Badge dot="pulse">Removing</Badge>;
  return <StateBadge state={cache.state} />;
}
