import { CACHE_KINDS } from "@cachedeck/core/caches/rule";
import { ENGINE_NAMES } from "@cachedeck/core/fleet/node";
import type { StoredNode } from "@cachedeck/db/fleet/nodes";
import { z } from "zod";

export const engine = z.enum(ENGINE_NAMES);
export const problem = z.object({ code: z.string(), message: z.string(), fix: z.string() });
export const blocked = problem.extend({ edits: z.array(z.string()) });
const address = z.object({ host: z.string(), port: z.number() });

export const clusterInfo = z.object({
  id: z.number(),
  name: z.string(),
  observeOnly: z.boolean(),
  cachesPaused: z.boolean(),
});

export const observedRule = z.object({
  ref: z.string(),
  cacheId: z.number().nullable(),
  schema: z.string().nullable(),
  account: z.string().nullable(),
  text: z.string().nullable(),
  kind: z.enum(CACHE_KINDS),
  ttlMs: z.number(),
  status: z.enum(["live", "building", "retired"]),
  adoptable: z.boolean(),
});

const profile = z.object({
  product: z.string(),
  version: z.string(),
  startedAtMs: z.number(),
  traits: z
    .object({
      kinds: z.array(z.enum(CACHE_KINDS)),
      refreshes: z.boolean(),
      retires: z.boolean(),
      sharesAcrossAccounts: z.boolean(),
      flushScope: z.enum(["node", "cache"]),
    })
    .nullable(),
  writeBlock: problem.nullable(),
  hazard: problem.nullable(),
  limits: z.array(problem),
  routes: z.array(
    z.object({ id: z.string(), label: z.string(), servers: z.array(address.extend({ status: z.string() })) }),
  ),
  settings: z.array(
    z.object({
      name: z.string(),
      label: z.string(),
      help: z.string(),
      value: z.string(),
      input: z.union([
        z.object({ type: z.literal("number"), unit: z.string(), min: z.number(), max: z.number() }),
        z.object({ type: z.literal("choice"), choices: z.array(z.string()) }),
      ]),
    }),
  ),
  flushable: z.boolean(),
  replication: z.object({ state: z.enum(["running", "snapshotting", "stopped"]), detail: z.string() }).nullable(),
});

/** Lists every field that leaves the server, which keeps the password in. */
export const nodeInfo = address.extend({
  id: z.number(),
  clusterId: z.number(),
  name: z.string(),
  engine,
  schema: z.string().nullable(),
  tlsMode: z.string(),
  enableCpuTiming: z.boolean(),
  enableSampling: z.boolean(),
  isPool: z.boolean().describe("A DNS name, with one member node for each of its addresses"),
  poolId: z.number().nullable(),
  health: z.enum(["connecting", "up", "down"]),
  healthSince: z.string(),
  problem: problem.nullable(),
  blocked: blocked.nullable().describe("Why changes to this node's rules are waiting"),
  profile: profile.nullable(),
  links: z
    .array(address.extend({ routeId: z.string().nullable(), engine, nodeId: z.number().nullable() }))
    .describe("The servers that this proxy routes to or, with no routeId, shares its rules with"),
  otherRules: z.array(observedRule).describe("Caching rules that belong to no wanted cache"),
});

export function describeNode(node: StoredNode): z.infer<typeof nodeInfo> {
  return { ...node, tlsMode: node.tls.mode, healthSince: node.healthSince.toISOString() };
}
