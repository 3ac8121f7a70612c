import { describeError } from "../terminal.ts";

export interface Finding {
  check: string;
  status: "ok" | "warning" | "failed";
  message: string;
}

export type Outcome = Omit<Finding, "check">;

/** A check that throws has failed, and the others still run. */
export async function runCheck(check: string, work: () => Promise<Outcome>): Promise<Finding> {
  try {
    return { check, ...(await work()) };
  } catch (error) {
    return { check, status: "failed", message: describeError(error) };
  }
}
