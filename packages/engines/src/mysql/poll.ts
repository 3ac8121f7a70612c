import { tableOf, withRows } from "@cachedeck/core/counters/table";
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

  const { reading, full } = await readChanges(context, previous, clockS);
  const digests = withRows(full || previous === null ? NO_DIGESTS : previous.digests, reading.totals);
  // A first reading is only a baseline, so attaching to a busy server makes no spike.
  const rises = previous ? diffDigests(previous.digests, reading.totals).rises : new Map<string, Rises>();
  const node = await readNodeTotals(session, server, instruments);

  let histograms: { baseline: HistogramBaseline | null; deltas: Map<string, Histogram> };
  if (previous?.histograms && server.hasHistograms) {
    histograms = await pollHistograms(session, previous.histograms, { digests, movedNow: rises.size }, clockS);
  } else {
    const baseline = server.hasHistograms ? await startHistograms(session, digests, clockS) : null;
    histograms = { baseline, deltas: new Map() };
  }

  const cpuTimed = instruments.cpu && previous?.cpuTimed === true;
  const missUs = meanSelectUs(rises, reading.selects);
  const known = previous?.connectionId === connectionId ? previous.digests.places : null;
  return {
    baseline: {
      connectionId,
      atMs,
      startedAtS: server.startedAtS,
      clockS,
      fullReadAtS: full || previous === null ? clockS : previous.fullReadAtS,
      cpuTimed: instruments.cpu,
      digests,
      histograms: histograms.baseline,
      node,
    },
    sinceMs: previous?.atMs ?? null,
    atMs,
    deltas: [...new Set([...rises.keys(), ...histograms.deltas.keys()])].map((key) =>
      toDelta(key, rises.get(key) ?? NO_RISE, cpuTimed, histograms.deltas.get(key)),
    ),
    texts: [...reading.texts]
      .filter(([key]) => !known?.has(key))
      .map(([key, text]) => toText(key, text, reading, server)),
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

async function readChanges(
  { session, server, connectionId }: PollContext,
  previous: Baseline | null,
  clockS: number,
): Promise<{ reading: DigestReading; full: boolean }> {
  if (!server.performanceSchema)
    return { reading: { totals: new Map(), texts: new Map(), selects: new Set() }, full: true };
  const continues =
    previous?.connectionId === connectionId &&
    clockS >= previous.clockS &&
    clockS - previous.fullReadAtS < FULL_READ_INTERVAL_S;
  if (continues) {
    const reading = await readDigests(session, server, Math.floor(previous.clockS) - OVERLAP_S);
    const isExplained = (key: string): boolean =>
      previous.digests.places.has(key) || reading.texts.has(key) || variantOf(key).digest === OTHER_DIGEST;
    if (reading.totals.keys().every(isExplained)) return { reading, full: false };
  }
  return { reading: await readDigests(session, server, 0), full: true };
}

function meanSelectUs(rises: ReadonlyMap<string, Rises>, selects: ReadonlySet<string>): number | null {
  let executions = 0;
  let timePs = 0;
  for (const [key, rise] of rises) {
    if (!selects.has(key)) continue;
    executions += rise.executions;
    timePs += rise.timePs;
  }
  return executions > 0 ? timePs / executions / PS_PER_US : null;
}

function toDelta(key: string, rises: Rises, cpuTimed: boolean, histogram: Histogram | null = null): BackendDelta {
  const { digest, schema, account } = variantOf(key);
  const { executions, timePs, cpuPs, rowsSent, rowsExamined, errors } = rises;
  const [timeUs, cpuUs] = [timePs / PS_PER_US, cpuTimed ? cpuPs / PS_PER_US : null];
  return { digest, schema, account, executions, timeUs, cpuUs, rowsSent, rowsExamined, errors, histogram };
}

function toText(key: string, text: string, { totals }: DigestReading, server: Server): VariantText {
  const lifetimeCalls = Number(totals.get(key)?.executions);
  return { ...variantOf(key), ...readDigestText(text, server.maxDigestBytes), unsupported: null, lifetimeCalls };
}
