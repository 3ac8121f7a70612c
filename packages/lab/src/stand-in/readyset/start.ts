import type { Address } from "@cachedeck/core/fleet/node";
import type { Account } from "../../servers/client.ts";
import type { ProxyRun } from "../../servers/proxy-process.ts";
import { listen } from "../wire/listener.ts";
import { Caches, type Definition } from "./caches.ts";
import type { ReadysetNode } from "./node.ts";
import { ReadysetSession } from "./session.ts";

interface StandInOptions {
  address: Address;
  /** The backend, with the account that refreshes use. */
  upstreamUrl: string;
  accounts: Account[];
}

/**
 * Stands in for a shallow-only Readyset 1.26 in the demo and in tests, faults included. Not for production.
 * Each call of the result is one run of the same node.
 */
export function readysetStandIn({ address, upstreamUrl, accounts }: StandInOptions): () => Promise<ProxyRun> {
  const { hostname, port, username, password } = new URL(upstreamUrl);
  const stored = new Set<Definition>();
  return async () => {
    const node: ReadysetNode = {
      backend: { host: hostname, port: Number(port) },
      account: { user: username, password },
      caches: new Caches(stored),
      queries: new Map(),
      clients: new Set(),
      startedAtMs: Date.now(),
      inMaintenance: false,
    };
    const { freeze, thaw, close } = await listen(address, {
      version: "8.0.26-readyset-stand-in",
      passwordOf: (name) => accounts.find(({ user }) => user === name)?.password,
      denial: (user) => `Access denied for user ${user}`,
      open: (login) => new ReadysetSession(node, login),
    });
    return { pid: null, freeze, thaw, kill: close };
  };
}
