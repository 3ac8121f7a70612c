import { settleRuns } from "@cachedeck/db/runs/observe";
import { advise } from "../advisor/task.ts";
import { watchAlerts } from "../alerts/task.ts";
import { maintainHistory } from "../history/maintain.ts";
import type { ClusterTask } from "./task.ts";

export const CLUSTER_TASKS: Record<string, ClusterTask> = {
  advisor: advise,
  alerts: watchAlerts,
  history:
    ({ store, clusterId }) =>
    ({ atMs }) =>
      maintainHistory(store, clusterId, atMs),
  runs:
    ({ store, clusterId }) =>
    ({ atMs }) =>
      settleRuns(store, clusterId, atMs),
};
