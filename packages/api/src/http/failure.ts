import type { TRPCError } from "@trpc/server";
import { getHTTPStatusCodeFromError } from "@trpc/server/http";
import { describeFailure } from "../errors.ts";
import { logError } from "../log.ts";

/** A caller is told nothing about a 500, so its cause goes to the log. Inputs never do: they can hold passwords. */
export function logFailure(error: TRPCError, operation: string | undefined): void {
  if (error.code !== "INTERNAL_SERVER_ERROR") return;
  const { name, message, stack } = error.cause ?? error;
  // Prisma quotes the arguments of a call that it rejects.
  const err = name === "PrismaClientValidationError" ? { name } : { name, message, stack };
  logError("A call failed", { operation, err });
}

export function failureResponse(error: TRPCError): Response {
  const headers: Record<string, string> = error.code === "UNAUTHORIZED" ? { "www-authenticate": "Bearer" } : {};
  return Response.json(
    { code: error.code, ...describeFailure(error) },
    { status: getHTTPStatusCodeFromError(error), headers },
  );
}
