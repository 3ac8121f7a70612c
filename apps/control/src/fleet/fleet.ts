import { isDeepStrictEqual } from "node:util";
import { findNodes, type StoredNode } from "@cachedeck/db/fleet/nodes";
import type { Services } from "../services.ts";
import { FleetNode } from "./node.ts";
import { followPool } from "./pools.ts";
import type { Access } from "./target.ts";

function accessOf(row: StoredNode, rows: readonly StoredNode[]): Access {
  const pool = rows.find(({ id }) => id === row.poolId);
  const { engine, port, user, sealedPassword, schema, tls, enableCpuTiming, enableSampling } = pool ?? row;
  const { host } = row;
  return {
    engine,
    host,
    port,
    user,
    sealedPassword,
    schema,
    tls,
    enableCpuTiming,
    enableSampling,
    serverName: pool?.host,
  };
}

/** The servers of one cluster, kept in step with the store. */
export class Fleet {
  readonly #services: Services;
  readonly #clusterId: number;
  #nodes: FleetNode[] = [];
  #rows: StoredNode[] = [];
  #stopped = false;

  constructor(services: Services, clusterId: number) {
    this.#services = services;
    this.#clusterId = clusterId;
  }

  get nodes(): readonly FleetNode[] {
    return this.#nodes;
  }

  /** Returns the nodes that are new, or that start afresh because their settings changed. */
  async sync(observeOnly: boolean): Promise<FleetNode[]> {
    const rows = await findNodes(this.#services.store.prisma, { clusterId: this.#clusterId });
    const trials = await this.#services.store.prisma.trialAccount.findUnique({ where: { clusterId: this.#clusterId } });
    if (this.#stopped) return [];
    const before = this.#nodes;
    this.#rows = rows;
    this.#nodes = rows
      .filter(({ isPool }) => !isPool)
      .map((row) => {
        const access = accessOf(row, rows);
        const node = before.find(({ id }) => id === row.id);
        const unchanged = node?.observeOnly === observeOnly && isDeepStrictEqual(node.access, access);
        return unchanged ? node : new FleetNode(this.#services, row, access, observeOnly);
      });
    for (const node of this.#nodes) node.trialUser = trials?.user;
    for (const node of before) if (!this.#nodes.includes(node)) void node.stop();
    const fresh = this.#nodes.filter((node) => !before.includes(node));
    // Before any cache is placed: a new node may turn out to sit behind an old one.
    if (fresh.length > 0 || before.length !== this.#nodes.length) {
      await Promise.all(this.#nodes.map((node) => node.relink(this.#nodes)));
    }
    return fresh;
  }

  /** Says whether any pool gained or lost a member. */
  async followPools(): Promise<boolean> {
    const pools = this.#rows.filter(({ isPool }) => isPool);
    const changed = await Promise.all(pools.map((pool) => followPool(this.#services.store, pool, this.#rows)));
    return changed.includes(true);
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all(this.#nodes.map((node) => node.stop()));
  }
}
