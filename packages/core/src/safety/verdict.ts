export const REASON_CODES = [
  "not-a-select",
  "side-effect",
  "locking-read",
  "session-state",
  "unique-value",
  "truncated",
  "unparsed",
  "time-dependent",
  "random",
  "system-schema",
  "unknown-function",
  "in-transaction",
  "maybe-in-transaction",
  "not-observed",
  "session-settings",
  "shared-across-users",
  "self-join",
] as const;
export type ReasonCode = (typeof REASON_CODES)[number];

export type Verdict = "safe" | "caution" | "unsafe";

export interface Reason {
  code: ReasonCode;
  verdict: Exclude<Verdict, "safe">;
  message: string;
}

/** The worst verdict among `reasons`. */
export function verdictOf(reasons: readonly Reason[]): Verdict {
  if (reasons.some((reason) => reason.verdict === "unsafe")) return "unsafe";
  return reasons.length > 0 ? "caution" : "safe";
}
