import { NO_COUNTS } from "@cachedeck/core/history/layout";
import type { NodeSample, PlacementSample, QuerySample, SampleBatch } from "@cachedeck/core/history/sample";
import { DAY_MS, MINUTE_MS } from "@cachedeck/core/time/units";
import type { Random } from "../../shop/random.ts";

export const BACKENDS = 3;
/** The k-th busiest of 2,000 queries runs 1,000 / k^1.6 times a second: the last, every three minutes. */
const BUSIEST_PER_MINUTE = 60_000;
const SKEW = 1.6;
const QUERIES_PER_CURVE = 2000;
/** Above this many executions, each histogram bucket gets its expected count instead of one draw for each. */
const MOST_SINGLE_DRAWS = 40;

export interface Shape {
  queryId: number;
  callsPerMinute: number;
  hitRatio: number;
  /** Durations are log-normal, which is normal in histogram buckets. */
  middleBucket: number;
  spreadBuckets: number;
  cpuPart: number;
  rowsSent: number;
  rowsExamined: number;
}

export interface Workload {
  clusterId: number;
  shapes: Shape[];
  proxyId: number;
  backendIds: number[];
}

export interface BackendSample extends QuerySample {
  backend: number;
}

export interface GeneratedBatch extends SampleBatch {
  queries: BackendSample[];
}

/** More queries repeat the same curve of rates, so that ten times the queries is ten times the data. */
export function drawShapes(queryIds: readonly number[], random: Random): Shape[] {
  // Busy queries are scattered over the ids, so that they do not share pages.
  const shuffled = queryIds.map((queryId) => ({ queryId, at: random.fraction() })).sort((a, b) => a.at - b.at);
  return shuffled.map(({ queryId }, place) => {
    const rank = (place % QUERIES_PER_CURVE) + 1;
    const rowsSent = random.popular(200);
    return {
      queryId,
      callsPerMinute: BUSIEST_PER_MINUTE / rank ** SKEW,
      hitRatio: rank <= 200 && rank % 10 === 3 ? 0.6 + 0.39 * random.fraction() : 0,
      middleBucket: 50 + 125 * random.fraction() ** 2,
      spreadBuckets: 5 + 8 * random.fraction(),
      cpuPart: 0.4 + 0.5 * random.fraction(),
      rowsSent,
      rowsExamined: rowsSent * random.popular(100),
    };
  });
}

function normal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random.fraction())) * Math.cos(2 * Math.PI * random.fraction());
}

function poisson(mean: number, random: Random): number {
  if (mean > 30) return Math.max(0, Math.round(mean + Math.sqrt(mean) * normal(random)));
  let left = random.fraction();
  let count = 0;
  for (let chance = Math.exp(-mean); left > chance && count < 200; chance *= mean / count) {
    left -= chance;
    count++;
  }
  return count;
}

function drawHistogram({ middleBucket, spreadBuckets }: Shape, mean: number, random: Random): Map<number, number> {
  const histogram = new Map<number, number>();
  if (mean <= MOST_SINGLE_DRAWS) return histogram;
  const last = middleBucket + 4 * spreadBuckets;
  for (let bucket = Math.max(0, Math.ceil(middleBucket - 4 * spreadBuckets)); bucket <= last; bucket++) {
    const density = Math.exp(-(((bucket - middleBucket) / spreadBuckets) ** 2) / 2) / (spreadBuckets * 2.5066);
    const count = poisson(mean * density, random);
    if (count > 0) histogram.set(bucket, count);
  }
  return histogram;
}

const BUCKET_MIDDLE_US = Array.from({ length: 450 }, (_, bucket) => 10 * 10 ** ((bucket - 0.5) / 50));

function drawSample(shape: Shape, backend: number, meanCalls: number, random: Random): BackendSample | null {
  const meanMisses = meanCalls * (1 - shape.hitRatio);
  const singles = meanMisses <= MOST_SINGLE_DRAWS ? poisson(meanMisses, random) : 0;
  const hits = shape.hitRatio > 0 ? poisson(meanCalls - meanMisses, random) : 0;
  if (meanMisses <= MOST_SINGLE_DRAWS && singles + hits === 0) return null;

  const histogram = drawHistogram(shape, meanMisses, random);
  for (let draw = 0; draw < singles; draw++) {
    const bucket = Math.max(0, Math.round(shape.middleBucket + shape.spreadBuckets * normal(random)));
    histogram.set(bucket, (histogram.get(bucket) ?? 0) + 1);
  }
  let executions = 0;
  let timeUs = 0;
  for (const [bucket, count] of histogram) {
    executions += count;
    timeUs += count * (BUCKET_MIDDLE_US[bucket] ?? 0);
  }
  const wobble = (): number => 0.98 + 0.04 * random.fraction();
  return {
    ...NO_COUNTS,
    queryId: shape.queryId,
    backend,
    calls: executions + hits,
    hits,
    callTimeUs: Math.round(timeUs * wobble() + 80 * executions),
    executions,
    backendTimeUs: Math.round(timeUs * wobble()),
    cpuExecutions: executions,
    cpuUs: Math.round(timeUs * shape.cpuPart * wobble()),
    rowsSent: Math.round(executions * shape.rowsSent * wobble()),
    rowsExamined: Math.round(executions * shape.rowsExamined * wobble()),
    histogram,
  };
}

function nodeSample(nodeId: number, own: readonly BackendSample[], random: Random): NodeSample {
  const total = (name: "calls" | "hits" | "cpuUs"): number => own.reduce((sum, sample) => sum + sample[name], 0);
  return {
    nodeId,
    counters: { queries: total("calls"), hits: total("hits"), cpuUs: total("cpuUs") },
    gauges: { connections: 80 + random.scattered(40) },
  };
}

/** One period of traffic, which rises and falls by a third over the day. */
export function drawBatch(workload: Workload, fromMs: number, toMs: number, random: Random): GeneratedBatch {
  const { clusterId, shapes, proxyId, backendIds } = workload;
  const minutes = ((toMs - fromMs) / MINUTE_MS) * (1 + Math.sin((2 * Math.PI * fromMs) / DAY_MS) / 3);
  const queries: BackendSample[] = [];
  const placements: PlacementSample[] = [];
  for (const shape of shapes) {
    for (let backend = 0; backend < BACKENDS; backend++) {
      const sample = drawSample(shape, backend, (shape.callsPerMinute * minutes) / BACKENDS, random);
      if (!sample) continue;
      queries.push(sample);
      const { queryId, calls, hits } = sample;
      if (shape.hitRatio > 0) placements.push({ queryId, nodeId: proxyId, calls, hits });
    }
  }
  const nodes = backendIds.map((nodeId, place) =>
    nodeSample(
      nodeId,
      queries.filter(({ backend }) => backend === place),
      random,
    ),
  );
  return { clusterId, fromMs, toMs, queries, placements, nodes: [nodeSample(proxyId, queries, random), ...nodes] };
}
