import type { Problem } from "./fleet/node.ts";

/** PostgreSQL's error code for it. */
export const DISK_FULL_STATE = "53100";

export const DISK_FULL: Problem = {
  code: "disk-full",
  message: "The disk of Cachedeck's store is full, so history, changes and alerts cannot be saved.",
  fix: "Free some space on it. What is stored is safe, your caches carry on, and Cachedeck resumes by itself.",
};
