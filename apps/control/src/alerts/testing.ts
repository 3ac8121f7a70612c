import { createTestCaller } from "@cachedeck/api/testing";
import { NO_TOTALS } from "@cachedeck/core/history/layout";
import type { SampleBatch } from "@cachedeck/core/history/sample";
import { HOUR_MS } from "@cachedeck/core/time/units";
import { writeSamples } from "@cachedeck/db/history/write";
import { inTransaction, type Store } from "@cachedeck/db/store";
import type { Mail, Mailpit } from "@cachedeck/lab/servers/mailpit";
import type { Post } from "../mail/channels.ts";
import { drain } from "../mail/deliver.ts";
import { watchAlerts } from "./task.ts";

const POLL_MS = 5000;

/** The calls and hits of one cache in one poll, or `null` for a poll that failed. */
type Traffic = [calls: number, hits: number] | null;

/** One cluster with one proxy, whose clock moves only in `run`. */
export interface Scene {
  name: string;
  clusterId: number;
  nodeId: number;
  queryIds: number[];
  api: ReturnType<typeof createTestCaller>;
  nowMs: number;
  /** One for each control replica that believes it holds the cluster. */
  replicas: ReturnType<typeof watchAlerts>[];
  /** Whether polls also go into the history, which users' rules read. */
  recording: boolean;
  run(seconds: number, traffic: Traffic | ((poll: number, cache: number) => Traffic)): Promise<void>;
  restart(): void;
  setHealth(health: "up" | "down"): Promise<void>;
  deliver(): Promise<void>;
  /** Delivers what is due, and returns all the mail about this cluster. */
  mail(): Promise<Mail[]>;
}

export async function openScene(
  store: Store,
  mailpit: Mailpit,
  { caches = 1, sql = "SELECT name FROM products WHERE id = ?" } = {},
): Promise<Scene> {
  const { prisma } = store;
  const name = `shop-${(await prisma.cluster.count()) + 1}`;
  const { id: clusterId } = await prisma.cluster.create({ data: { name } });
  const access = { engine: "proxysql", host: "127.0.0.1", port: 1, user: "", sealedPassword: "", tls: {} };
  const { id: nodeId } = await prisma.node.create({ data: { ...access, clusterId, name: "proxy-1", health: "up" } });
  const queries = await prisma.query.createManyAndReturn({
    data: Array.from({ length: caches }, (_, index) => ({
      clusterId,
      schema: "shop",
      fingerprint: `${index}`,
      text: sql,
    })),
  });
  const startMs = Math.floor(Date.now() / 60_000) * 60_000 - HOUR_MS;
  const nodeStates = [{ nodeId, name: "proxy-1", state: "serving", problem: null }];
  const cache = {
    clusterId,
    engine: "proxysql",
    ttlMs: 5000,
    owner: "admin@example.com",
    state: "serving",
    nodeStates,
  };
  const born = { createdAt: new Date(startMs), changedAt: new Date(startMs) };
  await prisma.cache.createMany({ data: queries.map(({ id }) => ({ ...cache, ...born, queryId: id })) });

  function batchesOf(traffic: (cache: number) => Traffic): SampleBatch[] {
    const samples = queries.flatMap(({ id }, index) => {
      const [calls, hits = 0] = traffic(index) ?? [];
      if (calls === undefined) return [];
      const executions = calls - hits;
      return {
        ...NO_TOTALS.counts,
        queryId: id,
        calls,
        hits,
        executions,
        cpuExecutions: executions,
        cpuUs: 2000 * executions,
        histogram: null,
      };
    });
    const period = { fromMs: scene.nowMs - POLL_MS, toMs: scene.nowMs };
    const nodes = [{ nodeId, counters: {}, gauges: {} }];
    return samples.length > 0 ? [{ clusterId, ...period, queries: samples, placements: [], nodes }] : [];
  }

  const post: Post = {
    store,
    baseUrl: "https://deck.example.com",
    server: { url: mailpit.smtpUrl, from: "deck@example.com" },
  };
  const scene: Scene = {
    name,
    clusterId,
    nodeId,
    queryIds: queries.map(({ id }) => id),
    api: createTestCaller(store, "admin"),
    nowMs: startMs,
    replicas: [watchAlerts({ store, clusterId })],
    recording: false,
    async run(seconds, traffic): Promise<void> {
      for (let poll = 0; poll < (seconds * 1000) / POLL_MS; poll++) {
        scene.nowMs += POLL_MS;
        const batches = batchesOf((index) => (typeof traffic === "function" ? traffic(poll, index) : traffic));
        for (const batch of scene.recording ? batches : [])
          await inTransaction(store.pool, (client) => writeSamples(client, batch));
        await Promise.all(scene.replicas.map((replica) => replica({ atMs: scene.nowMs, batches })));
      }
    },
    restart(): void {
      scene.replicas = [watchAlerts({ store, clusterId })];
    },
    async setHealth(health): Promise<void> {
      await prisma.node.update({ where: { id: nodeId }, data: { health, healthSince: new Date(scene.nowMs) } });
    },
    async deliver(): Promise<void> {
      await Promise.all(scene.replicas.map(() => drain(post, "mail", () => scene.nowMs)));
    },
    async mail(): Promise<Mail[]> {
      await scene.deliver();
      return (await mailpit.messages()).filter(({ subject }) => subject.includes(`${name}]`));
    },
  };
  return scene;
}
