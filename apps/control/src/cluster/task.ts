import type { SampleBatch } from "@cachedeck/core/history/sample";
import type { FleetNode } from "../fleet/node.ts";
import type { Services } from "../services.ts";

export interface ClusterContext extends Services {
  clusterId: number;
  /** Aborted when this replica lets go of the cluster. */
  signal: AbortSignal;
  nodes(): readonly FleetNode[];
  /** The query that a backend's digest is credited to, if it has been seen. */
  queryOfBackendDigest(schema: string | null, digest: string): number | undefined;
}

/** One round of polls, already stored. */
export interface Round {
  atMs: number;
  /** Usually one. A node that was away brings a longer one of its own, and with every node down there is none. */
  batches: SampleBatch[];
}

/**
 * Work that the replica holding a cluster does after each round. The outer function is called when it takes the
 * cluster over, so memory starts empty after a restart. A round is skipped while the last is still being worked on,
 * and a failure is logged and stops nothing else.
 */
export type ClusterTask = (context: ClusterContext) => (round: Round) => Promise<void>;
