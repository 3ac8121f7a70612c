import { RefusedError } from "@cachedeck/core/caches/refusal";
import { type Problem, ProblemError } from "@cachedeck/core/fleet/node";
import { findStoreProblem } from "@cachedeck/db/condition";
import type { Store } from "@cachedeck/db/store";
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

export function badInput(message: string): TRPCError {
  return new TRPCError({ code: "BAD_REQUEST", message });
}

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

/** By Prisma's error code, or by PostgreSQL's message, which reaches us wrapped in several ways. */
const STORE_REFUSALS: { pattern: RegExp; code: TRPCError["code"]; message: string }[] = [
  { pattern: /^P2002 /, code: "CONFLICT", message: "That name is already in use." },
  { pattern: /^P2025 /, code: "NOT_FOUND", message: "That does not exist, or has been removed." },
  { pattern: /^P2020 |out of range for type integer/, code: "BAD_REQUEST", message: "A number is too large." },
  {
    pattern: /invalid byte sequence for encoding|unsupported Unicode escape sequence/,
    code: "BAD_REQUEST",
    message: "Text cannot contain the NUL character.",
  },
];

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
  if (error.code !== "INTERNAL_SERVER_ERROR" || !cause || !("code" in cause)) return error;
  const refusal = STORE_REFUSALS.find(({ pattern }) => pattern.test(`${cause.code} ${cause.message}`));
  return refusal ? new TRPCError({ code: refusal.code, message: refusal.message, cause }) : error;
}

/** The error to give in place of a 500 while the store is down or full, which is then the likely cause. */
export async function findStoreFailure({ pool }: Store): Promise<TRPCError | null> {
  const problem = await findStoreProblem(pool);
  return problem && new TRPCError({ code: "SERVICE_UNAVAILABLE", cause: new ProblemError(problem) });
}

export function describeFailure({ code, message, cause }: TRPCError): Failure {
  if (code === "INTERNAL_SERVER_ERROR") return { message: "Cachedeck could not complete this. Its log has the cause." };
  if (cause instanceof ProblemError) return { message, problem: cause.problem };
  if (cause instanceof RefusedError) return { message, reasons: cause.reasons };
  if (cause instanceof InvalidInputError) return { message, fields: cause.fields };
  return { message };
}
