import { isProxy } from "@cachedeck/core/fleet/topology";
import { answerCluster } from "@cachedeck/db/fleet/commands";
import { clusterCommands } from "../caches/commands.ts";
import { Placements } from "../caches/placements.ts";
import { Reconciler } from "../caches/reconciler.ts";
import { CacheStates } from "../caches/states.ts";
import { loadWishes } from "../caches/wishes.ts";
import { Collector, type Watched } from "../collect/collector.ts";
import { Fleet } from "../fleet/fleet.ts";
import type { FleetNode } from "../fleet/node.ts";
import { coalesced, every, type InTurn } from "../loop.ts";
import type { Services } from "../services.ts";
import type { ClusterContext, Round } from "./task.ts";
import { CLUSTER_TASKS } from "./tasks.ts";

/** Nodes are checked at least this often, however seldom they are polled, so a restarted one soon has its caches. */
const MAX_CHECK_INTERVAL_MS = 5000;

function startTasks(context: ClusterContext): (round: Round) => void {
  const tasks = Object.entries(CLUSTER_TASKS).map(([name, task]) => ({ name, run: task(context), busy: false }));
  return (round) => {
    for (const task of tasks.filter(({ busy }) => !busy)) {
      task.busy = true;
      task
        .run(round)
        .catch((err: unknown) => context.signal.aborted || context.log.error({ err, task: task.name }, "task failed"))
        .finally(() => {
          task.busy = false;
        });
    }
  };
}

/**
 * Polls and reconciles one cluster until `held` is aborted. A failure of the store ends it with that error: all that
 * it holds in memory is then in doubt, and the next run starts from what was stored.
 */
export async function runCluster(
  services: Services,
  clusterId: number,
  inTurn: InTurn,
  held: AbortSignal,
): Promise<void> {
  const { store, pollIntervalMs } = services;
  const failed = new AbortController();
  const signal = AbortSignal.any([held, failed.signal]);
  const inBackground = (work: Promise<void>): Promise<void> => work.catch((error: unknown) => failed.abort(error));

  const fleet = new Fleet(services, clusterId);
  const collector = await Collector.load(services, clusterId);
  const placements = await Placements.load(store.prisma, clusterId);
  const context: ClusterContext = {
    ...services,
    log: services.log.child({ clusterId }),
    clusterId,
    signal,
    nodes: () => fleet.nodes,
    queryOfBackendDigest: (schema, digest) => collector.catalog.matchedQuery({ schema, digest }),
  };
  const reconciler = new Reconciler(context, placements);
  const states = new CacheStates(context, placements, reconciler);
  const publish = coalesced(() => states.publish());
  const runTasks = startTasks(context);

  function watched(): Watched {
    const wishes = [...reconciler.wishes.open.values()];
    const foreign = fleet.nodes.flatMap(({ otherRules }) => otherRules.flatMap(({ digest }) => digest ?? []));
    return {
      queryIds: new Set(wishes.map(({ cache }) => cache.queryId)),
      digests: new Set([...wishes.flatMap(({ digests }) => digests), ...foreign]),
    };
  }

  // Each node is checked on its own, so that one that hangs delays no other.
  const checks = new WeakMap<FleetNode, () => Promise<void>>();
  const profileDue = new WeakSet<FleetNode>();
  async function checkNow(node: FleetNode): Promise<void> {
    await node.onDuty("check", async () => {
      if (profileDue.delete(node) || !isProxy(node)) {
        await node.refreshProfile();
        await node.relink(fleet.nodes);
      }
      if (isProxy(node)) await reconciler.reconcile(node);
    });
    await publish();
  }
  function check(node: FleetNode): void {
    const run = checks.get(node) ?? coalesced(() => checkNow(node));
    checks.set(node, run);
    void inBackground(run());
  }

  /** Reads what is wanted, and starts on it without waiting for any node. */
  const refresh = coalesced(async () => {
    const cluster = await store.prisma.cluster.findUnique({ where: { id: clusterId } });
    if (!cluster || signal.aborted) return;
    const [fresh, wishes] = await Promise.all([fleet.sync(cluster.observeOnly), loadWishes(store, cluster)]);
    reconciler.want(wishes);
    for (const node of fleet.nodes) if (isProxy(node) || profileDue.has(node)) check(node);
    if (fresh.length > 0) void inBackground(collector.poll(fresh, watched()).then(storeRound));
    void inBackground(publish());
  });

  const assess = coalesced(async () => {
    if (await collector.assessor.assess(fleet.nodes)) await refresh();
  });

  const storeRound = coalesced(async () => {
    if (signal.aborted) return;
    const batches = await collector.store(fleet.nodes, watched());
    states.observe(batches);
    // Not awaited: judging thousands of new queries must not hold up the polls.
    void inBackground(assess());
    await publish();
    await store.signals.send({ topic: "samples", clusterId });
    runTasks({ atMs: Date.now(), batches });
  });

  const followPools = coalesced(async () => {
    if (await fleet.followPools()) await refresh();
  });

  async function checkAll(): Promise<void> {
    for (const node of fleet.nodes) profileDue.add(node);
    void inBackground(followPools());
    await refresh();
  }

  async function pollAll(): Promise<void> {
    await collector.poll(fleet.nodes, watched());
    await storeRound();
  }

  const unsubscribe = store.signals.subscribe((sent) => {
    if (sent.topic === "wanted" && sent.clusterId === clusterId) void inBackground(refresh());
  });
  try {
    await refresh();
    const stopAnswering = await answerCluster(store.jobs, clusterId, clusterCommands(context, reconciler, refresh));
    await Promise.all([
      inBackground(every(pollIntervalMs, signal, () => inTurn(pollAll))),
      inBackground(every(Math.min(pollIntervalMs, MAX_CHECK_INTERVAL_MS), signal, checkAll)),
    ]);
    await stopAnswering();
    failed.signal.throwIfAborted();
  } finally {
    failed.abort();
    unsubscribe();
    await fleet.stop();
  }
}
