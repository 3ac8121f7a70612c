import type { Reason, ReasonCode } from "./verdict.ts";

const CAUTIONS: ReadonlySet<ReasonCode> = new Set([
  "time-dependent",
  "random",
  "system-schema",
  "unknown-function",
  "maybe-in-transaction",
  "not-observed",
  "session-settings",
  "shared-across-users",
]);

const MAX_NAME_LENGTH = 130;
const MAX_NAMES = 3;

export function reason(code: ReasonCode, message: string): Reason {
  return { code, verdict: CAUTIONS.has(code) ? "caution" : "unsafe", message };
}

/** The first few of `names`, for a message. */
export function listNames(names: Iterable<string>): string {
  const all = [...names];
  const shown = all.slice(0, MAX_NAMES).map((name) => name.slice(0, MAX_NAME_LENGTH));
  return all.length > MAX_NAMES ? `${shown.join(", ")} and ${all.length - MAX_NAMES} more` : shown.join(", ");
}
