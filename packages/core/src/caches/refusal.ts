import { ProblemError } from "../fleet/node.ts";
import type { Reason } from "../safety/verdict.ts";

/** The safety check turned a cache down. */
export class RefusedError extends Error {
  readonly reasons: Reason[];

  constructor(reasons: Reason[]) {
    const details = reasons.map(({ code, message }) => `${message} (${code})`).join(" ");
    super(
      reasons.some(({ verdict }) => verdict === "unsafe")
        ? `This query is not safe to cache. ${details}`
        : `Accept each reason by name to cache this query. ${details}`,
    );
    this.reasons = reasons;
  }
}

/** Whether a request was turned down with a reason for the person who made it, and did not just fail. */
export function isRefusal(error: unknown): error is ProblemError | RefusedError {
  return error instanceof ProblemError || error instanceof RefusedError;
}
