import { conflict } from "@cachedeck/core/fleet/problems";
import { parseNodeUrl } from "@cachedeck/core/fleet/url";
import { type NodeAccess, PROBE } from "@cachedeck/db/fleet/commands";
import { findNodes, type StoredNode } from "@cachedeck/db/fleet/nodes";
import { toJson } from "@cachedeck/db/json";
import { z } from "zod";
import { change } from "../change.ts";
import { adminProcedure, operationsIn, viewerProcedure } from "../trpc.ts";
import { byId, byName, clusterNamed, label, newName, nodeWithId } from "./inputs.ts";
import { cachesChoice, settleCaches } from "./leaving.ts";
import { describeNode, engine, nodeInfo } from "./outputs.ts";

const operation = operationsIn("Fleet");

const url = z.string().max(2000).describe("mysql://user:password@host:port[/schema]");
const tls = z.discriminatedUnion("mode", [
  z.object({ mode: z.literal("preferred") }),
  z.object({ mode: z.literal("off") }),
  z.object({ mode: z.literal("verify"), ca: z.string().max(200_000).optional().describe("PEM") }),
  z.object({ mode: z.literal("pinned"), fingerprint: label.describe("The certificate's SHA-256") }),
]);

const candidate = z.object({ host: z.string(), port: z.number(), engine, seenBy: z.array(z.string()) });

/** Servers that the cluster's proxies name and that nobody has added yet. */
function candidatesOf(nodes: readonly StoredNode[]): z.infer<typeof candidate>[] {
  const found = new Map<string, z.infer<typeof candidate>>();
  for (const { name, links } of nodes) {
    for (const { host, port, engine, nodeId } of links) {
      if (nodeId !== null || nodes.some((node) => node.host === host && node.port === port)) continue;
      const key = `${host} ${port}`;
      found.set(key, { host, port, engine, seenBy: [...new Set([...(found.get(key)?.seenBy ?? []), name])] });
    }
  }
  return [...found.values()];
}

export const nodeProcedures = {
  nodes: viewerProcedure
    .meta(operation("GET", "/clusters/{name}/nodes", "List a cluster's nodes, and those discovered"))
    .input(byName)
    .output(z.object({ items: z.array(nodeInfo), discovered: z.array(candidate) }))
    .query(async ({ ctx: { store }, input }) => {
      const cluster = await clusterNamed(store.prisma, input.name);
      const nodes = await findNodes(store.prisma, { clusterId: cluster.id });
      return { items: nodes.map(describeNode), discovered: candidatesOf(nodes) };
    }),

  node: viewerProcedure
    .meta(operation("GET", "/nodes/{id}", "Read a node"))
    .input(byId)
    .output(nodeInfo)
    .query(async ({ ctx, input }) => describeNode(await nodeWithId(ctx.store.prisma, input.id))),

  addNode: adminProcedure
    .meta(operation("POST", "/clusters/{cluster}/nodes", "Test a node and connect it"))
    .input(
      z.strictObject({
        cluster: label,
        name: newName,
        engine,
        url,
        tls: tls.default({ mode: "preferred" }),
        enableCpuTiming: z.boolean().default(true),
        enableSampling: z.boolean().default(true),
        pool: z
          .boolean()
          .optional()
          .describe("Follow every address of the host name. The default is yes for a proxy's name with several"),
      }),
    )
    .output(nodeInfo)
    .mutation(async ({ ctx, input: { cluster, name, url, pool, ...options } }) => {
      const { store } = ctx;
      const { id: clusterId } = await clusterNamed(store.prisma, cluster);
      if (await store.prisma.node.findUnique({ where: { clusterId_name: { clusterId, name } } })) {
        throw conflict(`${cluster} has a node named ${name} already.`, "Choose another name.");
      }
      const { password, ...address } = parseNodeUrl(url);
      const access: NodeAccess = { ...options, ...address, sealedPassword: store.secrets.seal(password) };
      const { profile, links, addressCount } = await store.jobs.ask(PROBE, { ...access, clusterId, replacesId: null });
      const isPool = pool ?? (addressCount > 1 && profile.traits !== null);
      const found = isPool ? {} : { profile: toJson(profile), links: toJson(links) };
      const nodeId = await change(ctx, "wanted", async (entities) => {
        const { id } = await entities.node.create({
          data: { ...access, ...found, tls: toJson(access.tls), clusterId, name, isPool, health: "up" },
        });
        const summary = `${name} connected: ${profile.product} ${profile.version}`;
        return { kind: "node.added", summary, clusterId, nodeId: id, result: id };
      });
      return describeNode(await nodeWithId(store.prisma, nodeId));
    }),

  updateNode: adminProcedure
    .meta(operation("PATCH", "/nodes/{id}", "Change how a node is reached, after a test"))
    .input(
      byId.extend({
        user: label.min(1).optional(),
        password: z.string().max(1000).optional(),
        tls: tls.optional(),
        enableCpuTiming: z.boolean().optional(),
        enableSampling: z.boolean().optional(),
      }),
    )
    .output(nodeInfo)
    .mutation(async ({ ctx, input }) => {
      const { store } = ctx;
      const node = await nodeWithId(store.prisma, input.id);
      const { id: nodeId, clusterId, engine, host, port, schema } = node;
      if (node.poolId !== null) throw conflict(`${node.name} takes its settings from its pool.`, "Change the pool.");
      const changes = {
        user: input.user ?? node.user,
        sealedPassword: input.password === undefined ? node.sealedPassword : store.secrets.seal(input.password),
        tls: input.tls ?? node.tls,
        enableCpuTiming: input.enableCpuTiming ?? node.enableCpuTiming,
        enableSampling: input.enableSampling ?? node.enableSampling,
      };
      await store.jobs.ask(PROBE, { ...changes, engine, host, port, schema, clusterId, replacesId: nodeId });
      await change(ctx, "wanted", async (entities) => {
        const where = { OR: [{ id: nodeId }, { poolId: nodeId }] };
        await entities.node.updateMany({ where, data: { ...changes, tls: toJson(changes.tls) } });
        return { kind: "node.changed", summary: `Connection settings of ${node.name} changed`, clusterId, nodeId };
      });
      return describeNode(await nodeWithId(store.prisma, nodeId));
    }),

  removeNode: adminProcedure
    .meta(operation("DELETE", "/nodes/{id}", "Disconnect a node"))
    .input(byId.extend({ caches: cachesChoice }))
    .output(z.void())
    .mutation(async ({ ctx, input }) => {
      const { store } = ctx;
      const { id: nodeId, clusterId, name, poolId } = await nodeWithId(store.prisma, input.id);
      if (poolId !== null) {
        throw conflict(
          `${name} belongs to a pool, and would come straight back.`,
          "Take it out of DNS, or remove the pool.",
        );
      }
      const leaving = await findNodes(store.prisma, { OR: [{ id: nodeId }, { poolId: nodeId }] });
      await settleCaches(store, ctx.actor, clusterId, leaving, input.caches);
      await change(ctx, "wanted", async (entities) => {
        await entities.node.delete({ where: { id: nodeId } });
        return { kind: "node.removed", summary: `${name} removed`, clusterId, nodeId };
      });
    }),
};
