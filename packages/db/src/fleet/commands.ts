import type { CacheSpec } from "@cachedeck/core/caches/cache";
import type { ChangeResult } from "@cachedeck/core/caches/rule";
import type { NodeProfile } from "@cachedeck/core/fleet/node";
import type { Link } from "@cachedeck/core/fleet/topology";
import type { Actor } from "../events.ts";
import type { Job, Jobs } from "../jobs.ts";
import type { StoredNode } from "./nodes.ts";

export type NodeAccess = Pick<
  StoredNode,
  "engine" | "host" | "port" | "user" | "sealedPassword" | "schema" | "tls" | "enableCpuTiming" | "enableSampling"
>;

export interface ProbeRequest extends NodeAccess {
  clusterId: number;
  /** The node whose access is being changed, which may of course have this address already. */
  replacesId: number | null;
}

export interface ProbeResult {
  profile: NodeProfile;
  links: Link[];
  /** How many addresses the host name has. */
  addressCount: number;
}

/** Proves that a node can be reached and used. Any control service answers. */
export const PROBE: Job<ProbeRequest, ProbeResult> = { queue: "probe", timeoutMs: 25_000 };

export interface NodePreview extends Pick<ChangeResult, "statements" | "blocked"> {
  nodeId: number;
  name: string;
  problems: string[];
}

/** Each command's input and output. `actor` is who the activity log names. */
export interface ClusterCommands {
  preview: { input: { queryId: number; spec: CacheSpec }; output: NodePreview[] };
  flush: { input: { actor: Actor; nodeIds: number[]; queryId: number | null }; output: null };
  changeSetting: { input: { actor: Actor; nodeId: number; name: string; value: string }; output: null };
  resolveDrift: { input: { actor: Actor; queryId: number; nodeId: number; choice: "repair" | "accept" }; output: null };
  override: { input: { actor: Actor; nodeId: number; edits: string[] }; output: null };
  drop: { input: { actor: Actor; nodeId: number; ref: string }; output: null };
  /** Takes our rules off the nodes, and keeps them off for long enough to delete the nodes. */
  evict: { input: { actor: Actor; nodeIds: number[] }; output: null };
}

type Name = keyof ClusterCommands;
export type CommandHandlers = {
  [Each in Name]: (input: ClusterCommands[Each]["input"]) => Promise<ClusterCommands[Each]["output"]>;
};

function commandJob<Each extends Name>(
  clusterId: number,
): Job<{ name: Each; input: ClusterCommands[Each]["input"] }, ClusterCommands[Each]["output"]> {
  return { queue: `cluster.${clusterId}`, timeoutMs: 30_000 };
}

/** Work on a cluster's nodes goes to the one control service that holds the cluster. */
export function askCluster<Each extends Name>(
  jobs: Jobs,
  clusterId: number,
  name: Each,
  input: ClusterCommands[Each]["input"],
): Promise<ClusterCommands[Each]["output"]> {
  return jobs.ask(commandJob<Each>(clusterId), { name, input });
}

/** Returns the function that stops answering. */
export function answerCluster<Each extends Name>(
  jobs: Jobs,
  clusterId: number,
  handlers: CommandHandlers,
): Promise<() => Promise<void>> {
  return jobs.answer(commandJob<Each>(clusterId), ({ name, input }) => handlers[name](input));
}
