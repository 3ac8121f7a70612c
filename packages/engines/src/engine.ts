import type { CacheInspection, EntryTraits, StatementSample } from "@cachedeck/core/advisor/sample";
import type { CacheRule, ChangeResult, ObservedRule, RuleChange } from "@cachedeck/core/caches/rule";
import type { Address, NodeProfile, NodeTarget } from "@cachedeck/core/fleet/node";
import type { BackendPoll, Poll, ProxyDelta } from "@cachedeck/core/fleet/poll";

export interface ConnectOptions {
  /** Goes into the mark on our rules, so that two installations leave each other's caches alone. */
  installationId: string;
  /** Nothing is ever written, and read-only credentials are enough. */
  observeOnly: boolean;
  /** Keep the backend's CPU timing and statement history switched on, again after each restart. */
  enableCpuTiming: boolean;
  enableSampling: boolean;
  /** The deadline for connecting and for each statement. Missing it closes the connection. */
  timeoutMs: number;
}

/**
 * An open connection to one node. Failures are thrown as `ProblemError`, after which the caller closes it and
 * connects again. The caller runs one method at a time.
 */
interface Connection {
  readProfile(): Promise<NodeProfile>;
  /** Changes one of the profile's `settings` and returns the statements sent. */
  changeSetting(name: string, value: string): Promise<string[]>;
  /** Empties one cache, or the whole node's where that is the only scope it has. Returns the statements sent. */
  flush(ref: string | null): Promise<string[]>;
  close(): Promise<void>;
}

export interface ApplyOptions {
  /** Work out the statements and what blocks them, and change nothing. */
  dryRun?: boolean;
  /** The `blocked.edits` that a person has seen and agreed to publish. Any other edit still blocks. */
  override?: string[];
  /** Nodes that copy this one's rules although it does not list them. A load erases their pending edits too. */
  satellites?: Address[];
  /** Where to reach the nodes in `profile.peers`, when not at their listed address with this node's credentials. */
  peerTargets?: (address: Address) => NodeTarget | undefined;
}

export interface ProxyConnection extends Connection {
  readonly role: "proxy";
  readonly entryTraits: EntryTraits;
  /** `baseline` is `null` the first time. `keep` holds digests that must never be folded into the "other" row. */
  poll(baseline: unknown, keep: ReadonlySet<string>): Promise<Poll<ProxyDelta>>;
  /** The caching rules in force. Throws rather than return a partial list. */
  listRules(): Promise<ObservedRule[]>;
  /** Applies, reads back and saves the changes. With none, it finishes or undoes a change of ours that was cut short. */
  apply(changes: RuleChange[], options?: ApplyOptions): Promise<ChangeResult>;
  /** What could keep one of our rules from serving. `null` where the node has no other rules or limits to show. */
  inspect(rule: CacheRule): Promise<CacheInspection | null>;
}

export interface BackendConnection extends Connection {
  readonly role: "backend";
  poll(baseline: unknown): Promise<BackendPoll>;
  /** The selects since the last call, hashed with `salt`. `null` unless sampling is enabled and the server has it on. */
  sample(salt: Uint8Array): Promise<StatementSample | null>;
}

export type NodeConnection = ProxyConnection | BackendConnection;

/** Connects, and proves that the server is of this engine and that the account can do the job. */
export type Connect = (target: NodeTarget, options: ConnectOptions) => Promise<NodeConnection>;
