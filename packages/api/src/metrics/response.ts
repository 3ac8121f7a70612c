import { ALERT_KINDS } from "@cachedeck/core/alerts/alert";
import { figuresOf, idleFor } from "@cachedeck/core/history/figures";
import { MINUTE_MS } from "@cachedeck/core/time/units";
import { clip } from "@cachedeck/core/words";
import { exists, findCaches } from "@cachedeck/db/caches/stored";
import type { Cluster } from "@cachedeck/db/generated/client";
import { readQueryMeasures } from "@cachedeck/db/history/counts";
import type { Store } from "@cachedeck/db/store";
import { Gauge, Registry } from "prom-client";
import { countLiveReplicas } from "../http/health.ts";
import type { Context } from "../trpc.ts";

const HELP = {
  cache_info: "Always 1. Its labels say what a cache is and how it stands.",
  cache_ttl_seconds: "The TTL that is wanted.",
  cache_calls_per_second: "Calls over the last minute.",
  cache_hit_ratio: "Calls answered by a cache, divided by calls, over the last minute.",
  cache_p95_seconds: "The 95th percentile of all calls over the last minute. An upper bound from 95% hits up.",
  cache_cpu_per_call_seconds: "Backend CPU per call over the last minute.",
  cache_cpu_saved_cores: "Backend CPU that hits spared over the last minute.",
  node_up: "Whether the last poll of a node succeeded.",
  node_last_poll_timestamp_seconds: "When the last stored poll of a node was read.",
  alerts_firing: "Alerts that are firing, silenced ones included.",
  control_replicas: "Control services that are running.",
  outbox_waiting_messages: "Emails and webhook posts that have not been delivered yet.",
  outbox_oldest_waiting_seconds: "The age of the oldest of those, or 0.",
  store_size_bytes: "The size of the PostgreSQL database.",
};

/** A value of null is unknown, and leaves the series out. */
type Put = (name: keyof typeof HELP, labels: Record<string, string>, value: number | null) => void;

const seconds = (ms: number | null): number | null => (ms === null ? null : ms / 1000);

async function putCaches({ prisma, pool }: Store, cluster: Cluster, nowMs: number, put: Put): Promise<void> {
  const caches = (await findCaches(prisma, { clusterId: cluster.id })).filter(exists);
  if (caches.length === 0) return;
  const scope = { clusterId: cluster.id, fromMs: nowMs - MINUTE_MS, toMs: nowMs };
  const { polledMs, queries } = await readQueryMeasures(pool, {
    ...scope,
    queryIds: caches.map(({ queryId }) => queryId),
  });
  for (const { queryId, query, engine, kind, state, ttlMs } of caches) {
    const labels = { cluster: cluster.name, query_id: String(queryId) };
    const figures = figuresOf(queries.get(queryId) ?? idleFor(polledMs));
    put("cache_info", { ...labels, schema: query.schema, engine, state, sql: clip(query.text, 120) }, 1);
    put("cache_ttl_seconds", labels, kind === "deep" ? null : seconds(ttlMs));
    put("cache_calls_per_second", labels, figures.callsPerSecond);
    put("cache_hit_ratio", labels, figures.hitRatio);
    put("cache_p95_seconds", labels, seconds(figures.p95Ms));
    put("cache_cpu_per_call_seconds", labels, seconds(figures.cpuMsPerCall));
    put("cache_cpu_saved_cores", labels, figures.cpuSavedCores);
  }
}

async function putHealth({ prisma }: Store, cluster: Cluster, put: Put): Promise<void> {
  const nodes = await prisma.node.findMany({
    where: { clusterId: cluster.id, isPool: false },
    select: { name: true, engine: true, health: true, baseline: { select: { readAt: true } } },
  });
  for (const { name, engine, health, baseline } of nodes) {
    const labels = { cluster: cluster.name, node: name, engine };
    put("node_up", labels, health === "connecting" ? null : Number(health === "up"));
    put("node_last_poll_timestamp_seconds", labels, seconds(baseline?.readAt.getTime() ?? null));
  }
  const firing = await prisma.alert.groupBy({
    by: "kind",
    where: { clusterId: cluster.id, endedAt: null },
    _count: true,
  });
  for (const kind of ALERT_KINDS) {
    put("alerts_firing", { cluster: cluster.name, kind }, firing.find((row) => row.kind === kind)?._count ?? 0);
  }
}

async function putConsole({ prisma, pool }: Store, nowMs: number, put: Put): Promise<void> {
  const waiting = await prisma.outboxMessage.aggregate({
    where: { state: "waiting" },
    _count: true,
    _min: { createdAt: true },
  });
  const { rows } = await pool.query<{ bytes: string }>("SELECT pg_database_size(current_database()) AS bytes");
  put("control_replicas", {}, await countLiveReplicas(pool));
  put("outbox_waiting_messages", {}, waiting._count);
  put("outbox_oldest_waiting_seconds", {}, seconds(nowMs - (waiting._min.createdAt?.getTime() ?? nowMs)));
  put("store_size_bytes", {}, Number(rows[0]?.bytes));
}

/** The Prometheus exposition, for a caller of any role. */
export async function metricsResponse({ store, actor }: Context, nowMs = Date.now()): Promise<Response> {
  if (!actor) {
    return new Response("Send an API token, as Authorization: Bearer TOKEN.\n", {
      status: 401,
      headers: { "www-authenticate": "Bearer" },
    });
  }
  const registry = new Registry();
  const gauges = new Map<string, Gauge>();
  const put: Put = (name, labels, value) => {
    if (value === null) return;
    const options = {
      name: `cachedeck_${name}`,
      help: HELP[name],
      labelNames: Object.keys(labels),
      registers: [registry],
    };
    const gauge = gauges.get(name) ?? new Gauge(options);
    gauges.set(name, gauge);
    gauge.set(labels, value);
  };
  for (const cluster of await store.prisma.cluster.findMany({ orderBy: { name: "asc" } })) {
    await putCaches(store, cluster, nowMs, put);
    await putHealth(store, cluster, put);
  }
  await putConsole(store, nowMs, put);
  return new Response(await registry.metrics(), {
    headers: { "content-type": registry.contentType },
  });
}
