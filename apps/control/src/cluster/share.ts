import { randomUUID } from "node:crypto";
import { findStoreProblem } from "@cachedeck/db/condition";
import { openReplica, type Replica } from "@cachedeck/db/fleet/replica";
import { coalesced, every, staggered } from "../loop.ts";
import type { Services } from "../services.ts";
import { runCluster } from "./run.ts";

const BEAT_MS = 2000;
/** Clusters are polled in turn, or a whole fleet's answers would be in memory at once. Their waits for each other add up to this share of the interval at most. */
const STAGGER_SHARE = 0.1;
const LONGEST_TURN_MS = 200;

interface Holding {
  letGo: AbortController;
  /** Settles once nothing of the run touches the cluster's nodes any more. */
  ended: Promise<void>;
  running: boolean;
}

async function reportFailure({ store, log }: Services, fields: object, otherwise: string): Promise<void> {
  const problem = await findStoreProblem(store.pool);
  log.error(fields, problem ? `${problem.message} ${problem.fix}` : otherwise);
}

async function holdShare(services: Services, replica: Replica, signal: AbortSignal): Promise<void> {
  const holdings = new Map<number, Holding>();
  const inTurn = staggered(() => Math.min(LONGEST_TURN_MS, (STAGGER_SHARE * services.pollIntervalMs) / holdings.size));

  function start(clusterId: number): void {
    const letGo = new AbortController();
    const holding: Holding = {
      letGo,
      running: true,
      ended: runCluster(services, clusterId, inTurn, AbortSignal.any([signal, letGo.signal]))
        .catch((err: unknown) =>
          reportFailure(services, { err, clusterId }, "cluster interrupted; it will start again"),
        )
        .finally(() => {
          holding.running = false;
        }),
    };
    holdings.set(clusterId, holding);
  }

  const balance = coalesced(async () => {
    if (signal.aborted) return;
    const { clusterIds, replicas } = await replica.beat();
    const share = Math.ceil(clusterIds.length / replicas);
    let kept = 0;
    for (const [clusterId, { letGo, running }] of holdings) {
      if (!running) {
        holdings.delete(clusterId);
        await replica.release(clusterId);
      } else if (clusterIds.includes(clusterId) && kept < share) kept += 1;
      else letGo.abort();
    }
    for (const clusterId of clusterIds) {
      if (holdings.size < share && !holdings.has(clusterId) && (await replica.tryHold(clusterId))) start(clusterId);
    }
  });

  // A new cluster is taken at once. If that fails, so does the next beat, which reports it.
  const unsubscribe = services.store.signals.subscribe(({ topic, clusterId }) => {
    if (topic === "wanted" && clusterId !== undefined && !holdings.has(clusterId)) balance().catch(() => {});
  });
  try {
    await every(BEAT_MS, signal, balance);
  } finally {
    unsubscribe();
    for (const { letGo } of holdings.values()) letGo.abort();
    await Promise.all(holdings.values().map(({ ended }) => ended));
  }
}

/** Runs this replica's even share of the clusters until `signal` is aborted, through any outage of the store. */
export function shareClusters(services: Services, databaseUrl: string, signal: AbortSignal): Promise<void> {
  const id = randomUUID();
  return every(BEAT_MS, signal, async () => {
    const lost = new AbortController();
    let replica: Replica | undefined;
    try {
      replica = await openReplica(databaseUrl, id, () => lost.abort());
      await holdShare(services, replica, AbortSignal.any([signal, lost.signal]));
    } catch (err) {
      await reportFailure(services, { err }, "the connection to the store failed; trying again");
    } finally {
      await replica?.close();
    }
  });
}
