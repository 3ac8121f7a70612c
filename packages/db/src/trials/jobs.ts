import type { Job } from "../jobs.ts";

/** Starts a stored trial. The answer comes at once, and the result goes into its row. */
export const START_TRIAL: Job<{ trialId: number }, null> = { queue: "trial", timeoutMs: 15_000 };

/** Proves that an account can log in to the cluster's backends, and can only read. */
export const CHECK_TRIAL_ACCOUNT: Job<{ clusterId: number; user: string; sealedPassword: string }, null> = {
  queue: "trial-account",
  timeoutMs: 25_000,
};
