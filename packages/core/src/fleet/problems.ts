import { ProblemError } from "./node.ts";

export function notFound(message: string, fix = "It may have been removed."): ProblemError {
  return new ProblemError({ code: "not-found", message, fix });
}

export function conflict(message: string, fix: string): ProblemError {
  return new ProblemError({ code: "conflict", message, fix });
}

export function observeOnly(clusterName: string): ProblemError {
  return new ProblemError({
    code: "observe-only",
    message: `Cluster ${clusterName} is observe-only, so nothing is written to its nodes.`,
    fix: "An admin can change that on the Fleet screen.",
  });
}
