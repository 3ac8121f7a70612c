import { setTimeout as sleep } from "node:timers/promises";
import type { SampleBatch } from "@cachedeck/core/history/sample";
import { analyseStatement } from "@cachedeck/core/safety/statement";
import { verdictOf } from "@cachedeck/core/safety/verdict";
import { HOUR_MS } from "@cachedeck/core/time/units";
import { CONTROL, recordEvent } from "@cachedeck/db/events";
import {
  advanceBaseline,
  type Baseline,
  packBaseline,
  readBaselines,
  unpackBaseline,
} from "@cachedeck/db/fleet/baselines";
import { deleteIdleQueries } from "@cachedeck/db/fleet/idle-queries";
import { writeSamples } from "@cachedeck/db/history/write";
import { inTransaction } from "@cachedeck/db/store";
import type { FleetNode } from "../fleet/node.ts";
import type { Services } from "../services.ts";
import { withoutTrials } from "../trials/hide.ts";
import { Assessor } from "./assessor.ts";
import { batchesOf, type Reading } from "./batches.ts";
import { Catalog } from "./catalog.ts";
import { ConductBook } from "./conduct.ts";
import { requireSound } from "./sound.ts";

/** The share of the poll interval that a round waits for slow nodes. Later answers go into the next round. */
const PATIENCE = 0.4;
const PRUNE_INTERVAL_MS = HOUR_MS;

/** The queries whose figures are kept for each node and never folded into "other". */
export interface Watched {
  queryIds: ReadonlySet<number>;
  digests: ReadonlySet<string>;
}

/** Polls a cluster's nodes and stores each round's samples with the baselines that they lead up to. */
export class Collector {
  readonly catalog: Catalog;
  readonly assessor: Assessor;
  readonly #services: Services;
  readonly #clusterId: number;
  readonly #conduct: ConductBook;
  readonly #baselines: Map<number, Baseline>;
  /** When each node may next be polled, on the clock that cannot be set. Never, while a poll is under way or not yet stored. */
  readonly #dueAtMs = new Map<number, number>();
  #readings: (Reading & { baseline: Baseline })[] = [];
  #nextPruneMs = performance.now() + PRUNE_INTERVAL_MS;

  private constructor(services: Services, clusterId: number, loaded: Loaded) {
    this.#services = services;
    this.#clusterId = clusterId;
    this.catalog = loaded.catalog;
    this.#conduct = loaded.conduct;
    this.#baselines = loaded.baselines;
    this.assessor = new Assessor(services.store, loaded.catalog, loaded.conduct, loaded.inTransaction);
  }

  static async load(services: Services, clusterId: number): Promise<Collector> {
    const { prisma } = services.store;
    const seen = await prisma.query.findMany({ where: { clusterId, inTransaction: true }, select: { id: true } });
    return new Collector(services, clusterId, {
      catalog: await Catalog.load(services.store, clusterId),
      conduct: await ConductBook.load(prisma, clusterId),
      baselines: await readBaselines(prisma, clusterId),
      inTransaction: seen.map(({ id }) => id),
    });
  }

  /** Polls the nodes that are due, and waits a while for their answers. */
  async poll(nodes: readonly FleetNode[], watched: Watched): Promise<void> {
    const due = nodes.filter(({ id }) => (this.#dueAtMs.get(id) ?? 0) <= performance.now());
    const patience = sleep(this.#services.pollIntervalMs * PATIENCE, undefined, { ref: false });
    await Promise.race([Promise.all(due.map((node) => this.#read(node, watched))), patience]);
  }

  /** Stores the answers that have come in. After a failure this collector must be thrown away and loaded again. */
  async store(nodes: readonly FleetNode[], watched: Watched): Promise<SampleBatch[]> {
    const { store, pollIntervalMs } = this.#services;
    const clusterId = this.#clusterId;
    const readings = this.#readings.filter(({ node }) => nodes.some(({ id }) => id === node.id));
    this.#readings = [];
    if (readings.length === 0) return [];
    await this.#learn(readings);

    const setting = { clusterId, pollIntervalMs, nodes, catalog: this.catalog, cachedQueryIds: watched.queryIds };
    const batches = batchesOf(readings, setting);
    await inTransaction(store.pool, async (sql) => {
      for (const { node, baseline } of readings) {
        await advanceBaseline(sql, node.id, this.#baselines.get(node.id), baseline);
        this.#baselines.set(node.id, baseline);
      }
      for (const batch of batches) await writeSamples(sql, batch);
    });
    for (const { node, poll } of readings) {
      // Polls keep to the grid of intervals, so take the slot nearest to the wait that the node asks for.
      this.#dueAtMs.set(node.id, performance.now() + poll.minIntervalMs - pollIntervalMs / 2);
      if (poll.restarted) await this.#markRestart(node);
    }
    await this.#makeRoom();
    return batches;
  }

  async #read(node: FleetNode, { digests }: Watched): Promise<void> {
    this.#dueAtMs.set(node.id, Number.POSITIVE_INFINITY);
    const stored = this.#baselines.get(node.id);
    const baseline = stored ? unpackBaseline(stored) : null;
    let reading: Reading | undefined;
    try {
      await node.onDuty("poll", async () => {
        const read = await node.use<Reading>(async (connection) =>
          connection.role === "proxy"
            ? { role: "proxy", node, poll: withoutTrials(await connection.poll(baseline, digests), node.trialUser) }
            : { role: "backend", node, poll: await connection.poll(baseline) },
        );
        requireSound(read.poll);
        reading = read;
      });
    } finally {
      if (reading) this.#keep(reading);
      else this.#dueAtMs.delete(node.id);
    }
  }

  /** Packed at once: what outlives a few collections while the round waits is far dearer to collect. */
  #keep(reading: Reading): void {
    this.#readings.push({ ...reading, baseline: packBaseline(reading.poll.atMs, reading.poll.baseline) });
    reading.poll.baseline = null;
  }

  /** Proxies first, so that a statement that is new to both finds its query when the backend's digest is matched. */
  async #learn(readings: readonly Reading[]): Promise<void> {
    const { catalog, assessor } = this;
    for (const { role, node, poll } of readings) {
      if (role !== "proxy") continue;
      // Conduct first: a crash in between must not leave a query known and its account's transactions forgotten.
      assessor.accountsChanged(await this.#conduct.learn(poll));
      assessor.queriesChanged(await catalog.learnProxy(node.engine, poll.texts));
    }
    for (const { role, poll } of readings) {
      if (role !== "backend") continue;
      catalog.learnBackend(poll.texts);
      const unproxied = await catalog.matchBackend([...poll.deltas, ...poll.inTransaction]);
      const byVerdict = Map.groupBy(unproxied, ({ variant }) =>
        verdictOf(analyseStatement(variant.text, variant).reasons),
      );
      for (const [verdict, queries] of byVerdict) {
        const where = { id: { in: queries.map(({ queryId }) => queryId) }, proxied: false };
        await this.#services.store.prisma.query.updateMany({ where, data: { verdict } });
      }
      for (const key of poll.inTransaction) assessor.sawInTransaction(catalog.queryOfBackend(key));
    }
  }

  async #makeRoom(): Promise<void> {
    if (!this.catalog.isFull || performance.now() < this.#nextPruneMs) return;
    this.#nextPruneMs = performance.now() + PRUNE_INTERVAL_MS;
    const count = await deleteIdleQueries(this.#services.store, this.#clusterId, Date.now());
    if (count > 0)
      throw new Error(`The cluster was full, so ${count} idle queries were deleted. It is being reloaded.`);
  }

  async #markRestart({ id: nodeId, name, profile }: FleetNode): Promise<void> {
    await recordEvent(this.#services.store.prisma, CONTROL, {
      kind: "node.restarted",
      summary: `${name} restarted`,
      at: new Date(Math.min(profile?.startedAtMs ?? Date.now(), Date.now())),
      clusterId: this.#clusterId,
      nodeId,
    });
  }
}

interface Loaded {
  catalog: Catalog;
  conduct: ConductBook;
  baselines: Map<number, Baseline>;
  inTransaction: number[];
}
