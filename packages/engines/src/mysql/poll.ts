import { rowIn, tableOf, withRows } from "@cachedeck/core/counters/table";
import { type BackendDelta, type BackendPoll, OTHER_DIGEST, type VariantText } from "@cachedeck/core/fleet/poll";
import type { Histogram } from "@cachedeck/core/history/sample";
import type { Session } from "../wire/session.ts";
import { readDigestText } from "./digest-text.ts";
import {
  DIGEST_FIELDS,
  type DigestReading,
  type DigestTable,
  diffDigests,
  keyOf,
  type Rises,
  readDigests,
  variantOf,
} from "./digests.ts";
import { type HistogramBaseline, histogramBaseline, pollHistograms, startHistograms } from "./histograms.ts";
import type { Instruments } from "./instruments.ts";
import { diffNodeTotals, gaugesOf, type NodeTotals, PS_PER_US, readNodeTotals } from "./node-totals.ts";
import type { QueryCache } from "./query-cache.ts";
import type { Server } from "./server.ts";

export interface Baseline {
  /** The connection that took it. Another one starts by reading every row and text. */
  connectionId: string;
  atMs: number;
  /** These three are on the server's clock. */
  startedAtS: number;
  clockS: number;
  fullReadAtS: number;
  cpuTimed: boolean;
  digests: DigestTable;
  histograms: HistogramBaseline | null;
  node: NodeTotals;
}

export interface PollContext {
  session: Session;
  server: Server;
  connectionId: string;
  instruments: Instruments;
  queryCache: QueryCache | null;
}

interface Changes extends Pick<BackendPoll, "deltas" | "texts"> {
  digests: DigestTable;
  /** Every row was read, and not only those that moved. */
  full: boolean;
  /** The mean time of the selects. */
  missUs: number | null;
}

/** MariaDB keeps whole seconds, and a row's update can trail the statement's end. */
const OVERLAP_S = 2;
/** Reading only the rows that moved cannot show the ones that a truncate removed. */
const FULL_READ_INTERVAL_S = 600;
/** A row costs the server about 5 µs, and a poll may take 1% of a core. */
const MIN_INTERVAL_MS_PER_DIGEST = 0.5;

const NO_DIGESTS = tableOf(DIGEST_FIELDS);
const NO_RISE: Rises = { executions: 0, timePs: 0, cpuPs: 0, rowsSent: 0, rowsExamined: 0, errors: 0 };

export async function pollBackend(
  context: PollContext,
  stored: Baseline | null,
): Promise<Omit<BackendPoll, "inTransaction"> & { baseline: Baseline }> {
  const { session, server, connectionId, instruments, queryCache } = context;
  const [[clock] = []] = await session.queryArrays("SELECT UNIX_TIMESTAMP(NOW(3))");
  const clockS = Number(clock);
  const atMs = Date.now();
  const restarted = stored !== null && stored.startedAtS !== server.startedAtS;
  const previous = restarted ? afterRestart(stored, server) : stored;

  const cpuTimed = instruments.cpu && previous?.cpuTimed === true;
  const { digests, full, deltas, texts, missUs } = await readChanges(context, previous, clockS, cpuTimed);
  const node = await readNodeTotals(session, server, instruments);

  let histograms: HistogramBaseline | null = null;
  if (previous?.histograms && server.hasHistograms) {
    const read = await pollHistograms(session, previous.histograms, { digests, movedNow: deltas.length }, atMs / 1000);
    histograms = read.baseline;
    addHistograms(deltas, read.deltas, cpuTimed);
  } else if (server.hasHistograms) histograms = await startHistograms(session, digests, atMs / 1000);

  return {
    baseline: {
      connectionId,
      atMs,
      startedAtS: server.startedAtS,
      clockS,
      fullReadAtS: full || previous === null ? clockS : previous.fullReadAtS,
      cpuTimed: instruments.cpu,
      digests,
      histograms,
      node,
    },
    sinceMs: previous?.atMs ?? null,
    atMs,
    deltas,
    texts,
    counters: previous === null ? {} : diffNodeTotals(previous.node, node, { server, queryCache, cpuTimed, missUs }),
    gauges: gaugesOf(node, queryCache),
    restarted,
    minIntervalMs: Math.ceil(digests.places.size * MIN_INTERVAL_MS_PER_DIGEST),
  };
}

export function isDigestTableFull({ digests }: Baseline): boolean {
  return digests.places.has(keyOf(null, null));
}

/**
 * A server that started after the last poll has counted from zero since. One that was already running is another
 * server behind the same address, as after a failover, and its totals are only a new baseline.
 */
function afterRestart(stored: Baseline, server: Server): Baseline | null {
  if (server.startedAtS < Math.floor(stored.clockS)) return null;
  const histograms =
    stored.histograms && histogramBaseline(stored.histograms.readAtS, { digests: NO_DIGESTS, totals: new Map() });
  return { ...stored, cpuTimed: false, digests: NO_DIGESTS, node: new Map(), histograms };
}

async function readMoved(
  { session, server, connectionId }: PollContext,
  previous: Baseline | null,
  clockS: number,
): Promise<DigestReading & { full: boolean }> {
  if (!server.performanceSchema) return { totals: NO_DIGESTS, texts: new Map(), selects: new Set(), full: true };
  const continues =
    previous?.connectionId === connectionId &&
    clockS >= previous.clockS &&
    clockS - previous.fullReadAtS < FULL_READ_INTERVAL_S;
  if (continues) {
    const reading = await readDigests(session, server, Math.floor(previous.clockS) - OVERLAP_S);
    const isExplained = (key: string): boolean =>
      previous.digests.places.has(key) || reading.texts.has(key) || variantOf(key).digest === OTHER_DIGEST;
    if (reading.totals.places.keys().every(isExplained)) return { ...reading, full: false };
  }
  return { ...(await readDigests(session, server, 0)), full: true };
}

async function readChanges(
  context: PollContext,
  previous: Baseline | null,
  clockS: number,
  cpuTimed: boolean,
): Promise<Changes> {
  const { totals, texts, selects, full } = await readMoved(context, previous, clockS);
  const deltas: BackendDelta[] = [];
  const ofSelects = { executions: 0, timePs: 0 };
  // A first reading is only a baseline, so attaching to a busy server makes no spike.
  diffDigests(previous?.digests ?? totals, totals, (key, rise) => {
    deltas.push(toDelta(key, rise, cpuTimed));
    if (!selects.has(key)) return;
    ofSelects.executions += rise.executions;
    ofSelects.timePs += rise.timePs;
  });
  const known = previous?.connectionId === context.connectionId ? previous.digests.places : null;
  return {
    digests: full || previous === null ? totals : withRows(previous.digests, totals),
    full,
    deltas,
    texts: [...texts]
      .filter(([key]) => !known?.has(key))
      .map(([key, text]) => toText(key, text, totals, context.server)),
    missUs: ofSelects.executions > 0 ? ofSelects.timePs / ofSelects.executions / PS_PER_US : null,
  };
}

/** A digest that has not run since the last poll may have since the last histogram. */
function addHistograms(deltas: BackendDelta[], histograms: ReadonlyMap<string, Histogram>, cpuTimed: boolean): void {
  if (histograms.size === 0) return;
  const byKey = new Map(deltas.map((delta) => [keyOf(delta.schema, delta.digest), delta]));
  for (const [key, histogram] of histograms) {
    const delta = byKey.get(key);
    if (delta) delta.histogram = histogram;
    else deltas.push({ ...toDelta(key, NO_RISE, cpuTimed), histogram });
  }
}

function toDelta(key: string, rises: Rises, cpuTimed: boolean): BackendDelta {
  const { digest, schema, account } = variantOf(key);
  const { executions, timePs, cpuPs, rowsSent, rowsExamined, errors } = rises;
  const [timeUs, cpuUs] = [timePs / PS_PER_US, cpuTimed ? cpuPs / PS_PER_US : null];
  return { digest, schema, account, executions, timeUs, cpuUs, rowsSent, rowsExamined, errors, histogram: null };
}

function toText(key: string, text: string, totals: DigestTable, server: Server): VariantText {
  const lifetimeCalls = Number(rowIn(totals, key)?.executions);
  return { ...variantOf(key), ...readDigestText(text, server.maxDigestBytes), unsupported: null, lifetimeCalls };
}
