import type { Problem } from "@cachedeck/core/fleet/node";

export const OBSERVE_ONLY: Problem = {
  code: "observe-only",
  message: "This cluster is observe-only, so nothing is written to its nodes.",
  fix: "Turn observe-only off in the cluster's settings.",
};
