import type { CacheTraits } from "../caches/rule.ts";

export const ENGINE_NAMES = ["proxysql", "readyset", "mysql"] as const;
export type EngineName = (typeof ENGINE_NAMES)[number];

export interface Address {
  host: string;
  port: number;
}

export type Tls =
  /** Encrypt when the server offers it, without checking its certificate. */
  | { mode: "preferred" }
  | { mode: "off" }
  /** Check the chain and the host name, against `ca` or else the system's authorities. */
  | { mode: "verify"; ca?: string }
  /** Accept only the certificate with this SHA-256 fingerprint. */
  | { mode: "pinned"; fingerprint: string };

export interface NodeTarget extends Address {
  user: string;
  password: string;
  schema: string | null;
  tls: Tls;
  /** The name to verify the certificate against, where `host` is one address of it. */
  serverName?: string;
}

/** Something that is wrong or missing, worded for the person who has to mend it. */
export interface Problem {
  code: string;
  message: string;
  fix: string;
}

export class ProblemError extends Error {
  readonly problem: Problem;

  constructor(problem: Problem, options?: ErrorOptions) {
    super(`${problem.message} ${problem.fix}`, options);
    this.problem = problem;
  }
}

/** A group of servers that a proxy sends misses to, such as a ProxySQL hostgroup. */
export interface Route {
  id: string;
  label: string;
  /** `engine` is the proxy's best guess at what listens there. */
  servers: (Address & { status: string; engine: EngineName })[];
}

/** A node-wide setting that can be changed from the node's page. */
export interface NodeSetting {
  name: string;
  label: string;
  help: string;
  value: string;
  input: { type: "number"; unit: string; min: number; max: number } | { type: "choice"; choices: string[] };
}

/** What a node says about itself. Plain JSON, stored as last read. */
export interface NodeProfile {
  /** "ProxySQL", "Readyset", "MySQL" or "MariaDB". */
  product: string;
  version: string;
  /** When the server process started, on our clock. Wobbles by a second or two between reads. */
  startedAtMs: number;
  /** The ports that applications and other proxies connect to. */
  clientPorts: number[];
  /** Application accounts connected now, on a proxy whose entries are shared across accounts. */
  accounts?: string[];
  /** It does not count the calls that it passes on, so a proxy in front has to. */
  hidesCalls?: boolean;
  /** `null` on a backend. */
  traits: CacheTraits | null;
  /** Why no cache can be written here now, such as a read-only account. */
  writeBlock: Problem | null;
  /** Why any cache here is unsafe now, such as digests being switched off. */
  hazard: Problem | null;
  /** What the node cannot measure or do, and the remedy. */
  limits: Problem[];
  routes: Route[];
  /** Admin addresses of the nodes that copy this node's rules, itself included. Empty when it stands alone. */
  peers: Address[];
  settings: NodeSetting[];
  /** Whether `flush` has anything to empty. */
  flushable: boolean;
  /** `null` unless the node follows a replication stream. */
  replication: { state: "running" | "snapshotting" | "stopped"; detail: string } | null;
}
