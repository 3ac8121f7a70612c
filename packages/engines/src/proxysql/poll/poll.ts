import type { Poll, ProxyDelta } from "@cachedeck/core/fleet/poll";
import type { Session } from "../../wire/session.ts";
import { isDigest } from "../quote.ts";
import { maxDigestBytes, type Variables } from "../variables.ts";
import { type Baseline, MAX_ROWS, NOTHING_TRACKED, track, wasEmptied } from "./baseline.ts";
import { computeDeltas } from "./deltas.ts";
import { type DigestRead, readDigests } from "./digests.ts";
import { diffGlobals, type Globals, hasRestarted, overlapStartS, readGlobals } from "./globals.ts";
import { NOTHING_PREPARED, readPrepared } from "./prepared.ts";
import { describeVariants, unreportedConduct } from "./texts.ts";

interface Reader {
  id: string;
  session: Session;
  variables: Variables;
}

/** The proxy's CPU for each row that it holds, and for each that it sends, rounded up from docs/proxysql.md. */
const CPU_US_PER_ROW_HELD = 5;
const CPU_US_PER_ROW_SENT = 3;
const CPU_SHARE = 0.01;

export async function pollProxy(
  { id, session, variables }: Reader,
  baseline: Baseline | null,
  keep: ReadonlySet<string>,
): Promise<Poll<ProxyDelta>> {
  const globals = await readGlobals(session);
  // A restart ends the session, so on one connection a jump of our own clock is never taken for one.
  const sameReader = baseline?.readerId === id;
  const restarted = baseline !== null && !sameReader && hasRestarted(baseline.globals, globals);
  const running = restarted ? null : baseline;
  const sinceS = running ? overlapStartS(running.globals, globals) : 0;

  const preparedBefore = running?.prepared ?? NOTHING_PREPARED;
  const prepared = await readPrepared(session, preparedBefore, globals);
  const kept = [...keep].filter(isDigest);
  const read = await readDigests(session, {
    sinceS: sameReader && prepared.statements === preparedBefore.statements ? sinceS : null,
    keep: kept,
    needText: running?.needText ?? [],
    limit: MAX_ROWS,
  });

  const previous = running && !wasEmptied(running, read, sinceS) ? running : null;
  const before = previous ?? NOTHING_TRACKED;
  const after = track(before, read, new Set(kept));
  const conductBefore = (sameReader && previous?.conduct) || new Set<string>();
  const conduct = unreportedConduct(read, after, conductBefore);
  const { texts, ...described } = describeVariants({
    reported: sameReader ? before.rows : NOTHING_TRACKED.rows,
    tracked: conduct.size > 0 ? new Map([...after.rows, ...conduct]) : after.rows,
    texts: read.texts,
    awaited: new Set(running?.needText),
    prepared,
    maxDigestBytes: maxDigestBytes(variables),
  });
  const hidden = await findHiddenHits(session, previous, globals, read);
  const { prepares, logins: _logins, ...counters } = diffGlobals(running?.globals, globals);
  const doubts = { prepares, preparedVariantIds: described.prepared.variantIds, hiddenHits: hidden.added };
  const sizeMb = variables["mysql-query_cache_size_MB"];
  const cpuUs = read.table.rowCount * CPU_US_PER_ROW_HELD + read.rows.size * CPU_US_PER_ROW_SENT;
  const next: Baseline = {
    ...after,
    ...described,
    conduct: conductBefore.union(conduct),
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
    minIntervalMs: Math.ceil(cpuUs / CPU_SHARE / 1000),
  };
}

/**
 * The cache's own count of hits runs ahead of the digest table's by the hits inside transactions. The two cannot be
 * read at one instant, so the earlier reading of the count proves a rise, and a later one bounds it.
 */
async function findHiddenHits(
  session: Session,
  previous: Baseline | null,
  globals: Globals,
  { table }: DigestRead,
): Promise<{ added: number; total: bigint }> {
  if (previous && globals.totals.hits - table.hits <= previous.hiddenHits)
    return { added: 0, total: previous.hiddenHits };
  const total = (await readGlobals(session)).totals.hits - table.hits;
  return { added: previous ? Number(total - previous.hiddenHits) : 0, total };
}
