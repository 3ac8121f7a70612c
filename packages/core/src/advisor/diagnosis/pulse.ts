import { HOUR_MS } from "../../time/units.ts";

/** What one node did for one cache in one round. */
export interface Beat {
  fromMs: number;
  toMs: number;
  calls: number;
  hits: number;
}

/** One cache's recent past on one node, since the cache last changed. */
export interface Pulse {
  /** The rounds with calls that the present hit ratio is judged on: the latest, and more if it had too few. */
  recent: Beat[];
  /** Decaying sums over the rounds in which it was well. */
  usual: { calls: number; hits: number };
  /** Set while its hit ratio is low, or well below the usual. */
  trouble: { sinceMs: number; rounds: number } | null;
}

export const NO_PULSE: Pulse = { recent: [], usual: { calls: 0, hits: 0 }, trouble: null };

const MIN_CALLS = 10;
const LOW_RATIO = 0.2;
const MIN_DROP = 0.12;
const USUAL_MEMORY_MS = 600_000;
/** After this long, a lower hit ratio is the usual one. */
const DROP_MEMORY_MS = HOUR_MS;

export function sumBeats(beats: readonly Pick<Beat, "calls" | "hits">[]): { calls: number; hits: number } {
  return {
    calls: beats.reduce((sum, { calls }) => sum + calls, 0),
    hits: beats.reduce((sum, { hits }) => sum + hits, 0),
  };
}

function hasDropped(now: Pulse["usual"], usual: Pulse["usual"]): boolean {
  if (usual.calls < MIN_CALLS) return false;
  const expected = usual.hits / usual.calls;
  const noise = Math.sqrt(
    (Math.max(expected * (1 - expected), 0.05) * (now.calls + usual.calls)) / (now.calls * usual.calls),
  );
  return expected - now.hits / now.calls > Math.max(MIN_DROP, 3 * noise);
}

export function nextPulse(previous: Pulse, beat: Beat): Pulse {
  if (beat.calls === 0) return previous;
  const recent = [...previous.recent, beat];
  while (sumBeats(recent.slice(1)).calls >= MIN_CALLS) recent.shift();
  const now = sumBeats(recent);
  const { trouble } = previous;
  const accepted = trouble !== null && beat.toMs - trouble.sinceMs > DROP_MEMORY_MS;
  const usual = accepted ? NO_PULSE.usual : previous.usual;
  if (now.calls >= MIN_CALLS && (now.hits / now.calls < LOW_RATIO || hasDropped(now, usual))) {
    const sinceMs = trouble?.sinceMs ?? recent[0]?.fromMs ?? beat.fromMs;
    return { recent, usual, trouble: { sinceMs, rounds: (trouble?.rounds ?? 0) + 1 } };
  }
  const kept = Math.exp(-(beat.toMs - beat.fromMs) / USUAL_MEMORY_MS);
  return {
    recent,
    usual: { calls: usual.calls * kept + beat.calls, hits: usual.hits * kept + beat.hits },
    trouble: null,
  };
}
