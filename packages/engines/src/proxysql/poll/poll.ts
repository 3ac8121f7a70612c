import { withRows } from "@cachedeck/core/counters/table";
import type { Poll, ProxyDelta } from "@cachedeck/core/fleet/poll";
import type { Session } from "../../wire/session.ts";
import { isDigest } from "../quote.ts";
import { maxDigestBytes, type Variables } from "../variables.ts";
import { type Baseline, MAX_ROWS, NOTHING_TRACKED, track, wasEmptied } from "./baseline.ts";
import { computeDeltas } from "./deltas.ts";
import { type DigestRead, readDigests } from "./digests.ts";
import { diffGlobals, hasRestarted, overlapStartS } from "./globals.ts";
import { NOTHING_PREPARED, readPrepared } from "./prepared.ts";
import { describeVariants, unreportedConduct } from "./texts.ts";

interface Reader {
  id: string;
  session: Session;
  variables: Variables;
}

/** The proxy's CPU for each row that it holds, and for each that it sends, rounded up from docs/proxysql.md. */
const CPU_US_PER_ROW_HELD = 8;
const CPU_US_PER_ROW_SENT = 3;
const CPU_SHARE = 0.01;
/** Allows for traffic that is burstier than its mean. */
const SKEW_MARGIN = 3;
/** However light the traffic, this many can be under way. They are in the digest table by the next poll. */
const STRAY_HITS = 2;

export async function pollProxy(
  { id, session, variables }: Reader,
  baseline: Baseline | null,
  keep: ReadonlySet<string>,
): Promise<Poll<ProxyDelta>> {
  // A restart ends the session, so on one connection a jump of our own clock is never taken for one.
  const sameReader = baseline?.readerId === id;
  const kept = [...keep].filter(isDigest);
  const filter = {
    since: sameReader ? baseline.globals : null,
    keep: kept,
    needText: baseline?.needText ?? [],
    limit: MAX_ROWS,
  };
  const first = await readDigests(session, filter);
  const restarted = baseline !== null && !sameReader && hasRestarted(baseline.globals, first.globals);
  const running = restarted ? null : baseline;

  const preparedBefore = running?.prepared ?? NOTHING_PREPARED;
  const prepared = await readPrepared(session, preparedBefore, first.globals);
  // A statement that is prepared for the first time can be one whose text was fetched long ago.
  const readsAgain = sameReader && prepared.statements !== preparedBefore.statements;
  const read = readsAgain ? await readDigests(session, { ...filter, since: null }) : first;
  const { globals } = read;

  const previous = running && !wasEmptied(running, read, overlapStartS(running.globals, globals)) ? running : null;
  const before = previous ?? NOTHING_TRACKED;
  const after = track(before, read, new Set(kept));
  const conductBefore = (sameReader && previous?.conduct) || new Set<string>();
  const conduct = unreportedConduct(read, after, conductBefore);
  const { texts, ...described } = describeVariants({
    reported: sameReader ? before.rows : NOTHING_TRACKED.rows,
    tracked: conduct.places.size > 0 ? withRows(after.rows, conduct) : after.rows,
    texts: read.texts,
    awaited: new Set(running?.needText),
    prepared,
    maxDigestBytes: maxDigestBytes(variables),
  });
  const hidden = findHiddenHits(previous, read);
  const { prepares, logins: _logins, ...counters } = diffGlobals(running?.globals, globals);
  const doubts = { prepares, preparedVariantIds: described.prepared.variantIds, hiddenHits: hidden.added };
  const sizeMb = variables["mysql-query_cache_size_MB"];
  const cpuUs = read.table.rowCount * CPU_US_PER_ROW_HELD + read.rows.places.size * CPU_US_PER_ROW_SENT;
  const next: Baseline = {
    ...after,
    ...described,
    conduct: conductBefore.union(conduct.places),
    readerId: id,
    globals,
    table: read.table,
    hiddenHits: hidden.total,
  };
  return {
    baseline: next,
    sinceMs: baseline?.globals.atMs ?? null,
    atMs: globals.atMs,
    deltas: baseline ? computeDeltas({ before, tableBefore: previous?.table, read, after }, doubts) : [],
    texts,
    counters: baseline ? counters : {},
    gauges: sizeMb === undefined ? globals.gauges : { ...globals.gauges, cacheLimitBytes: Number(sizeMb) * 2 ** 20 },
    restarted,
    minIntervalMs: Math.ceil((cpuUs * (readsAgain ? 2 : 1)) / CPU_SHARE / 1000),
  };
}

/**
 * The cache's own count of hits runs ahead of the digest table's by the hits inside transactions, and by those that
 * land between the two readings. A lead that the second could explain waits until it has grown.
 */
function findHiddenHits(previous: Baseline | null, { table, globals }: DigestRead): { added: number; total: bigint } {
  const total = globals.totals.hits - table.hits;
  if (previous === null || total <= previous.hiddenHits) return { added: 0, total };
  const hitsPerMs = Number(table.hits - previous.table.hits) / Math.max(globals.atMs - previous.globals.atMs, 1);
  const added = Number(total - previous.hiddenHits);
  const wasAhead = previous.globals.totals.hits - previous.table.hits > previous.hiddenHits;
  return added > hitsPerMs * globals.elapsedMs * SKEW_MARGIN + (wasAhead ? 0 : STRAY_HITS)
    ? { added, total }
    : { added: 0, total: previous.hiddenHits };
}
