import { changesFor, heldRules } from "@cachedeck/core/caches/plan";
import { coverageOfSpec, rulesOf } from "@cachedeck/core/caches/request";
import type { ChangeResult, RuleChange } from "@cachedeck/core/caches/rule";
import { type Problem, ProblemError } from "@cachedeck/core/fleet/node";
import { conflict, notFound } from "@cachedeck/core/fleet/problems";
import { peersOf, targetsOf } from "@cachedeck/core/fleet/topology";
import { changeCache, existingSpec, readSituation } from "@cachedeck/db/caches/change";
import { recordEvent } from "@cachedeck/db/events";
import type { CommandHandlers, NodePreview } from "@cachedeck/db/fleet/commands";
import type { ProxyConnection } from "@cachedeck/engines/engine";
import type { ClusterContext } from "../cluster/task.ts";
import type { FleetNode } from "../fleet/node.ts";
import type { Reconciler } from "./reconciler.ts";

function raise(problem: Problem | null | undefined): void {
  if (problem) throw new ProblemError({ code: problem.code, message: problem.message, fix: problem.fix });
}

function raiseUnlessDone({ blocked, failures }: ChangeResult): void {
  raise(blocked ?? failures[0]?.problem);
}

function onProxy<Result>(node: FleetNode, work: (proxy: ProxyConnection) => Promise<Result>): Promise<Result> {
  return node.use((connection) => {
    if (connection.role === "proxy") return work(connection);
    throw conflict(`${node.name} is not a proxy.`, "Only proxies hold caches.");
  });
}

/** What people ask of a cluster's nodes directly. `refresh` reads what is wanted again. */
export function clusterCommands(
  context: ClusterContext,
  reconciler: Reconciler,
  refresh: () => Promise<void>,
): CommandHandlers {
  const { store, clusterId } = context;

  function nodeById(id: number): FleetNode {
    const node = context.nodes().find((each) => each.id === id);
    if (!node) throw notFound(`There is no node ${id} in this cluster.`);
    return node;
  }

  function writable(id: number): FleetNode {
    const node = nodeById(id);
    if (node.observeOnly) throw conflict("This cluster is observe-only.", "Nothing is written to its nodes.");
    return node;
  }

  async function cacheIdOf(queryId: number): Promise<number | undefined> {
    return (await store.prisma.cache.findUnique({ where: { queryId }, select: { id: true } }))?.id;
  }

  return {
    async preview({ queryId, spec }) {
      // A cache gets its id when it is made, so a new one is shown with 0.
      const cacheId = (await cacheIdOf(queryId)) ?? 0;
      const coverage = coverageOfSpec(spec, (await readSituation(store.prisma, queryId)).setting);
      const input = {
        cacheId,
        rules: coverage ? rulesOf(cacheId, spec, coverage) : [],
        adoptRefs: [],
        confirmed: null,
      };
      const writers = new Set(targetsOf(spec, context.nodes()).map((node) => reconciler.writerFor(node)));
      return Promise.all(
        [...writers].map(async (node): Promise<NodePreview> => {
          const named = { nodeId: node.id, name: node.name };
          try {
            const { statements, blocked, failures } = await onProxy(node, async (proxy) =>
              proxy.apply(changesFor(input, await proxy.listRules()), {
                ...reconciler.applyOptions(node),
                dryRun: true,
              }),
            );
            return { ...named, statements, blocked, problems: failures.map(({ problem }) => problem.message) };
          } catch (error) {
            if (!(error instanceof ProblemError)) throw error;
            return { ...named, statements: [], blocked: null, problems: [error.message] };
          }
        }),
      );
    },

    async flush({ actor, nodeIds, queryId }) {
      const cacheId = queryId === null ? undefined : await cacheIdOf(queryId);
      // Marked first, so that the dip in hits that follows is known to be deliberate.
      const wide = queryId === null || nodeIds.some((id) => writable(id).profile?.traits?.flushScope !== "cache");
      await store.prisma.cache.updateMany({
        where: wide ? { placements: { some: { nodeId: { in: nodeIds } } } } : { id: cacheId },
        data: { changedAt: new Date() },
      });
      const flushes = nodeIds.map(writable).map(async (node) => {
        const statements = await node.use(async (connection) => {
          if (wide || connection.role !== "proxy") return connection.flush(null);
          const sent: string[] = [];
          for (const { ref } of heldRules(cacheId ?? 0, await connection.listRules())) {
            sent.push(...(await connection.flush(ref)));
          }
          return sent;
        });
        const summary = wide ? `Every cached result on ${node.name} flushed` : `Cache flushed on ${node.name}`;
        const about = { clusterId, nodeId: node.id, queryId: wide ? undefined : queryId };
        await recordEvent(store.prisma, actor, { kind: "node.flushed", summary, statements, ...about });
      });
      await Promise.all(flushes);
      return null;
    },

    async changeSetting({ actor, nodeId, name, value }) {
      const node = writable(nodeId);
      const before = node.profile?.settings.find((setting) => setting.name === name);
      if (!before) throw notFound(`${node.name} has no setting ${name}.`, "Its page lists those that can be changed.");
      const statements = await node.use((connection) => connection.changeSetting(name, value));
      await recordEvent(store.prisma, actor, {
        kind: "node.configured",
        summary: `${before.label} on ${node.name} changed from ${before.value} to ${value}`,
        clusterId,
        nodeId,
        before: { [name]: before.value },
        after: { [name]: value },
        statements,
      });
      await node.refreshProfile();
      return null;
    },

    async resolveDrift({ actor, queryId, nodeId, choice }) {
      const node = reconciler.writerFor(writable(nodeId));
      const cacheId = await cacheIdOf(queryId);
      if (cacheId === undefined) throw notFound("This query has no cache.");
      if (choice === "repair") {
        raise(await reconciler.reconcile(node, { actor, repairCacheId: cacheId }));
        await refresh();
        return null;
      }
      // The node is held throughout, so that no reconcile sees the rules released but the node still wanted.
      await onProxy(node, async (proxy) => {
        const held = heldRules(cacheId, await proxy.listRules());
        const releases = held.map(({ ref }): RuleChange => ({ action: "release", ref }));
        if (held.length > 0) raiseUnlessDone(await proxy.apply(releases, reconciler.applyOptions(node)));
        await changeCache(
          store,
          actor,
          queryId,
          (situation) => {
            const spec = existingSpec(situation);
            const next = { ...spec, excludedNodeIds: [...new Set([...spec.excludedNodeIds, node.id])] };
            return targetsOf(next, context.nodes()).length > 0 ? next : { ...spec, wanted: "removed" };
          },
          { reason: `the hand edit on ${node.name} was accepted` },
        );
        await refresh();
      });
      return null;
    },

    async override({ actor, nodeId, edits }) {
      raise(await reconciler.reconcile(reconciler.writerFor(writable(nodeId)), { actor, override: edits }));
      await refresh();
      return null;
    },

    async drop({ actor, nodeId, ref }) {
      const node = writable(nodeId);
      const { statements } = await onProxy(node, async (proxy) => {
        const rule = (await proxy.listRules()).find((each) => each.ref === ref);
        if (rule?.status !== "retired" || rule.cacheId === null) {
          throw conflict(`${ref} is not a retired cache of ours.`, "Remove the cache first, which retires it.");
        }
        const result = await proxy.apply([{ action: "drop", ref }]);
        raiseUnlessDone(result);
        return result;
      });
      const summary = `Retired cache ${ref} dropped from ${node.name}`;
      await recordEvent(store.prisma, actor, { kind: "rules.applied", summary, clusterId, nodeId, statements });
      await reconciler.reconcile(node);
      return null;
    },

    async evict({ actor, nodeIds }) {
      // A node's peers would copy the removal, so its rules go only when they all do.
      const leaving = nodeIds
        .map(nodeById)
        .filter((node) => peersOf(node, context.nodes()).every(({ id }) => nodeIds.includes(id)));
      for (const { id } of leaving) reconciler.evict(id);
      const writers = new Set(leaving.map((node) => reconciler.writerFor(node)));
      await Promise.all([...writers].map(async (node) => raise(await reconciler.reconcile(node, { actor }))));
      return null;
    },
  };
}
