import { RefusedError } from "@cachedeck/core/caches/refusal";
import { type Problem, ProblemError } from "@cachedeck/core/fleet/node";
import { TRPCError } from "@trpc/server";
import { z } from "zod";

export interface FieldIssue {
  /** Dotted path of the input field; empty for the input as a whole. */
  field: string;
  message: string;
}

/** What a failed call tells its caller, beside the status. */
export interface Failure {
  message: string;
  problem?: Problem;
  reasons?: RefusedError["reasons"];
  fields?: FieldIssue[];
}

export const NOT_SIGNED_IN = { code: "UNAUTHORIZED", message: "Sign in, or send a valid API token." } as const;

class InvalidInputError extends Error {
  readonly fields: FieldIssue[];

  constructor(issues: z.core.$ZodIssue[]) {
    const fields = issues.slice(0, 10).map((issue) => ({ field: issue.path.join("."), message: wordIssue(issue) }));
    super(fields.map(({ field, message }) => (field ? `${field}: ${message}` : message)).join(" "));
    this.fields = fields;
  }
}

function wordIssue(issue: z.core.$ZodIssue): string {
  if (issue.code === "invalid_type" && issue.message.endsWith("received undefined")) return "This is required.";
  const text = issue.message.replace(/^(Invalid input|Invalid option|Too big|Too small): expected/, "Expected");
  return /[.?]$/.test(text) ? text : `${text}.`;
}

const PROBLEM_STATUSES: Record<string, TRPCError["code"]> = {
  "not-found": "NOT_FOUND",
  conflict: "CONFLICT",
  unavailable: "SERVICE_UNAVAILABLE",
};

const STORE_REFUSALS: Record<string, { code: TRPCError["code"]; message: string }> = {
  P2002: { code: "CONFLICT", message: "That name is already in use." },
  P2025: { code: "NOT_FOUND", message: "That does not exist, or has been removed." },
};

/** Gives the errors that a caller can act on their proper status. Anything else stays a 500. */
export function classifyError(error: TRPCError): TRPCError {
  const { cause } = error;
  if (cause instanceof RefusedError) return new TRPCError({ code: "UNPROCESSABLE_CONTENT", cause });
  if (cause instanceof ProblemError) {
    return new TRPCError({ code: PROBLEM_STATUSES[cause.problem.code] ?? "UNPROCESSABLE_CONTENT", cause });
  }
  if (error.code === "BAD_REQUEST" && cause instanceof z.ZodError) {
    return new TRPCError({ code: "BAD_REQUEST", cause: new InvalidInputError(cause.issues) });
  }
  const refusal = cause && "code" in cause ? STORE_REFUSALS[String(cause.code)] : undefined;
  return refusal && error.code === "INTERNAL_SERVER_ERROR" ? new TRPCError({ ...refusal, cause }) : error;
}

export function describeFailure({ code, message, cause }: TRPCError): Failure {
  if (code === "INTERNAL_SERVER_ERROR") return { message: "Cachedeck could not complete this. Its log has the cause." };
  if (cause instanceof ProblemError) return { message, problem: cause.problem };
  if (cause instanceof RefusedError) return { message, reasons: cause.reasons };
  if (cause instanceof InvalidInputError) return { message, fields: cause.fields };
  return { message };
}
