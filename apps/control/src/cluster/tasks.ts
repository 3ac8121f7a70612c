import { watchAlerts } from "../alerts/task.ts";
import { maintainHistory } from "../history/maintain.ts";
import type { ClusterTask } from "./task.ts";

export const CLUSTER_TASKS: Record<string, ClusterTask> = {
  alerts: watchAlerts,
  history:
    ({ store, clusterId }) =>
    ({ atMs }) =>
      maintainHistory(store, clusterId, atMs),
};
