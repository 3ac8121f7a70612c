import { type Address, type NodeTarget, ProblemError } from "@cachedeck/core/fleet/node";
import type { ApplyOptions } from "../engine.ts";
import { formatAddress } from "../wire/failures.ts";
import { openSession, type Session } from "../wire/session.ts";
import type { Variables } from "./variables.ts";

/** The admin addresses in a native cluster. The list includes the node itself, maybe under another name. */
export async function readMembers(session: Session, variables: Variables): Promise<Address[]> {
  if (!variables["admin-cluster_username"]) return [];
  const rows = await session.queryArrays("SELECT hostname,port FROM runtime_proxysql_servers ORDER BY hostname,port");
  return rows.map(([host, port]) => ({ host: host ?? "", port: Number(port) }));
}

/** Read-only sessions to a node's peers, kept open between changes. */
export class Peers {
  readonly #own: NodeTarget;
  readonly #timeoutMs: number;
  readonly #sessions = new Map<string, Session>();
  /** How the latest change was told to reach its peers. */
  targets: ApplyOptions["peerTargets"];

  constructor(own: NodeTarget, timeoutMs: number) {
    this.#own = own;
    this.#timeoutMs = timeoutMs;
  }

  /** Runs `read` on every other member at once. A member that cannot be read yields its problem. */
  async ask<T>(members: Address[], read: (session: Session) => Promise<T>): Promise<Map<string, T | ProblemError>> {
    const answers = members.flatMap((member) => {
      const target = this.targets?.(member) ?? { ...this.#own, ...member, serverName: undefined };
      if (formatAddress(target) === formatAddress(this.#own)) return [];
      return [this.#askOne(target, read).then((answer) => [formatAddress(member), answer] as const)];
    });
    return new Map(await Promise.all(answers));
  }

  async #askOne<T>(target: NodeTarget, read: (session: Session) => Promise<T>): Promise<T | ProblemError> {
    const key = formatAddress(target);
    const kept = this.#sessions.get(key);
    try {
      const session = kept ?? (await openSession(target, { timeoutMs: this.#timeoutMs }));
      this.#sessions.set(key, session);
      return await read(session);
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      await this.#sessions.get(key)?.close();
      this.#sessions.delete(key);
      // A kept session dies with a restart of the peer.
      return kept && error.problem.code === "connection-lost" ? this.#askOne(target, read) : error;
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#sessions.values()].map((session) => session.close()));
  }
}
