import type { Finding } from "../../caches/cache.ts";
import type { CacheTraits } from "../../caches/rule.ts";
import { formatDuration } from "../../time/duration.ts";
import { percent, roughly, size, whole } from "../../words.ts";
import { type CacheInspection, coveredMs, type EntryTraits, type Execution, type QuerySampling } from "../sample.ts";
import { countRepeats, type Repeats } from "./repeats.ts";
import type { QueryText } from "./successor.ts";

/** A node on which the cache hits seldom, or much less than it did. Counts are for the time looked at. */
export interface AilingNode {
  name: string;
  calls: number;
  hits: number;
  /** Set if it started after the cache last changed, and too lately to have filled up again. */
  restartedAgoMs: number | null;
  /** For the whole node: its cache at its fullest, its evictions, and the misses that it did not store. */
  memory: { bytes: number; limitBytes: number } | null;
  evictions: number;
  unstored: number;
  inspection: CacheInspection | null;
}

export interface Evidence extends EntryTraits {
  product: string;
  traits: CacheTraits;
  ttlMs: number;
  accounts: readonly string[];
  ailing: readonly AilingNode[];
  /** How many nodes get calls for it, ailing or not. */
  busyNodes: number;
  /** The time looked at: since the trouble began, up to a limit. */
  lookedAtMs: number;
  /** For the whole cluster in that time. */
  hits: number;
  misses: number;
  bypasses: number;
  rowsPerResult: number | null;
  /** Applications have been seen to prepare it. */
  prepared: boolean;
  /** Its executions in that time. No spans where nothing is sampled. */
  sampling: QuerySampling;
  /** It has had time to fill since it last changed, and the trouble is more than a blip. */
  settled: boolean;
}

const MIN_SAMPLED = 10;
/** A cause is named when it accounts for this share of the misses. */
const TELLING = 0.3;
/** Purges seldom cause more than half of the misses. */
const TELLING_EARLY = TELLING / 2;
/** With room for this many times its entries before a purge, a cache loses under two points to them. */
const ROOMY = 10;
/** ProxySQL starts to evict live entries at 90% of its limit. */
const FULL = 0.85;

interface Reading extends Evidence {
  /** `null` when too few executions were sampled to say. */
  repeats: Repeats | null;
  shareOf(test: (execution: Execution) => boolean): number;
}

type Check = (reading: Reading) => Finding[];

const prepared: Check = ({ prepared, traits, product, sampling, misses, lookedAtMs }) => {
  const sampledMs = coveredMs(sampling.spans);
  const textShare = sampledMs === 0 ? 0 : sampling.executions.length / sampledMs / (misses / lookedAtMs);
  if (!prepared || traits.cachesPrepared || textShare > 1 - TELLING) return [];
  const message = `Applications run it as a prepared statement, which ${product} never caches: ${whole(misses)} calls missed in the last ${roughly(lookedAtMs)}. Have the driver prepare on the client side, or cache it on an engine that caches prepared statements.`;
  return [{ code: "prepared-statements", message }];
};

const overridden: Check = ({ ailing }) => {
  const found = ailing.flatMap(({ name, inspection }) => {
    if (!inspection?.override) return [];
    const { cause, fix } = inspection.override;
    return [{ name, text: `${cause} The rule walk: ${inspection.walk.join("; then ")}. ${fix}` }];
  });
  return [...Map.groupBy(found, ({ text }) => text)].map(([text, nodes]) => ({
    code: "rule-overridden",
    message: `On ${nodes.map(({ name }) => name).join(", ")}: ${text}`,
  }));
};

const bypassed: Check = ({ bypasses, misses, product, repeats, shareOf }) => {
  if (bypasses < misses * TELLING || bypasses === 0) return [];
  const inTransaction = shareOf((execution) => execution.inTransaction);
  const session =
    "on connections where a SET (a time zone, a collation, sql_mode or a user variable) has turned caching off, or that prepared it before the cache existed";
  const why =
    repeats === null
      ? `They run inside transactions, or ${session}. Move the read out of the transaction, or drop the SET and reconnect.`
      : inTransaction >= TELLING
        ? `${percent(inTransaction)} of the sampled ones ran inside a transaction. Move the read out of it, or turn autocommit on.`
        : `They are not in transactions, so they run ${session}. Drop the SET, and reconnect.`;
  return [
    {
      code: "bypassed",
      message: `${product} did not consult the cache for ${whole(bypasses)} of ${whole(misses)} misses. ${why}`,
    },
  ];
};

const restarted: Check = ({ ailing, ttlMs }) =>
  ailing.flatMap(({ name, restartedAgoMs, calls, hits }) => {
    if (restartedAgoMs === null) return [];
    const message = `${name} restarted ${roughly(restartedAgoMs)} ago with an empty cache, and has hit ${percent(hits / calls)} of ${whole(calls)} calls lately. It fills again by itself within the TTL of ${formatDuration(ttlMs)}; find out why it restarted.`;
    return [{ code: "node-restarted", message }];
  });

const otherAccounts: Check = ({ sampling, accounts, traits, repeats, shareOf }) => {
  const isOther = ({ account }: Execution): boolean => account !== null && !accounts.includes(account);
  if (repeats === null || traits.sharesAcrossAccounts || shareOf(isOther) < TELLING) return [];
  const names = [...new Set(sampling.executions.filter(isOther).map(({ account }) => account))].join(", ");
  const message = `${percent(shareOf(isOther))} of the sampled misses come from accounts that the cache does not cover: ${names}. Add them to the cache.`;
  return [{ code: "account-not-covered", message }];
};

const notStored: Check = ({ ailing, repeats, shareOf, rowsPerResult }) => {
  const finding = (message: string): Finding[] => [{ code: "not-stored", message }];
  const failed = shareOf((execution) => execution.failed);
  const warned = shareOf((execution) => execution.warned);
  const warningFix = ailing.find(({ inspection }) => inspection?.warningFix)?.inspection?.warningFix;
  if (repeats && failed >= TELLING) {
    return finding(
      `${percent(failed)} of the sampled executions failed, and errors are not stored. Run it by hand to see the error.`,
    );
  }
  if (repeats && warned >= TELLING && warningFix) {
    return finding(
      `${percent(warned)} of the sampled executions raised a warning, and such results are not stored. Run it by hand and read SHOW WARNINGS, then mend the statement. ${warningFix}`,
    );
  }
  const node = ailing.find(({ unstored, calls, hits }) => unstored >= (calls - hits) / 2);
  const limit = node?.inspection?.sizeLimit;
  if (!node || !limit) return [];
  if (!repeats) {
    if (node.hits > 0) return [];
    return finding(
      `${node.name} has had no hit for it, and left ${whole(node.unstored)} of the results that it looked up unstored. That happens to errors, to results with a warning, and to those over ${size(limit.bytes)}. Run it by hand and read SHOW WARNINGS.`,
    );
  }
  if (repeats.withinTtl < repeats.executions * TELLING) return [];
  const rows = rowsPerResult === null ? "" : ` (${whole(rowsPerResult)} rows each)`;
  return finding(
    `${node.name} looks it up but does not store its results${rows}. They raise no warning or error, which leaves their size: the limit is ${size(limit.bytes)}. Return fewer rows or columns. ${limit.fix}`,
  );
};

const memoryPressure: Check = ({ ailing }) =>
  ailing.flatMap(({ name, memory, evictions }) => {
    if (!memory || memory.bytes < memory.limitBytes * FULL || evictions === 0) return [];
    const message = `The cache on ${name} is full (${size(memory.bytes)} against a limit of ${size(memory.limitBytes)}) and has just evicted ${whole(evictions)} entries. Raise its size on the node's page, or remove caches that earn nothing.`;
    return [{ code: "memory-pressure", message }];
  });

const purgedEarly: Check = ({ ailing, purge, hits, repeats, product }) => {
  // With no hit at all, something else keeps it from the cache.
  if (!purge || hits === 0) return [];
  if (!repeats || repeats.withinTtl < Math.max(MIN_SAMPLED / 2, repeats.executions * TELLING_EARLY)) return [];
  return ailing.flatMap(({ name, memory, evictions }) => {
    if (!memory || evictions === 0) return [];
    const share = memory.bytes / memory.limitBytes;
    if (share < purge.aboveShare * FULL || share >= FULL) return [];
    const message = `${percent(repeats.withinTtl / repeats.executions)} of the sampled misses asked for a key that had been stored within the TTL. ${name} is purging expired entries, as ${product} does once its cache takes ${percent(purge.aboveShare)} of its limit (${size(memory.bytes)} of ${size(memory.limitBytes)}), and each takes the newer entry of its key with it. Raise the size on the node's page to ${size((ROOMY * memory.bytes) / purge.aboveShare)}, of which it will use ${percent(purge.aboveShare)}, or raise the TTL.`;
    return [{ code: "purged-early", message }];
  });
};

const keys: Check = ({ repeats, ttlMs, sampling, settled, shareOf }) => {
  if (!repeats || shareOf(({ cut }) => cut) > 0) return [];
  const { executions, withinTtl, afterTtl, gapMs, byComment } = repeats;
  const sampled = `${whole(executions)} misses sampled in ${roughly(coveredMs(sampling.spans))}`;
  if (byComment >= executions * TELLING) {
    const message = `Of ${sampled}, ${percent(byComment / executions)} differ from an earlier one only in a comment, which is part of the cache key. Take per-request values, such as trace ids, out of this query's comment.`;
    return [{ code: "keys-rarely-repeat", message }];
  }
  if (withinTtl >= executions * TELLING) return [];
  if (afterTtl >= executions * TELLING) {
    const message = `Of ${sampled}, ${percent(afterTtl / executions)} asked for a key whose entry had expired: keys come back to a node after about ${roughly(gapMs)}, and the TTL is ${formatDuration(ttlMs)}. Raise the TTL if the data may be that old.`;
    return [{ code: "ttl-too-short", message }];
  }
  // A cache that is still filling sees new keys too.
  if (!settled) return [];
  const message = `Of ${sampled}, ${percent(1 - (withinTtl + afterTtl) / executions)} asked for values that no earlier one had. If one is a timestamp, round it in the application; otherwise remove the cache.`;
  return [{ code: "keys-rarely-repeat", message }];
};

function unexplained({ ailing, repeats, sampling }: Reading): Finding {
  const figures = ailing
    .map(({ name, hits, calls }) => `${name} hit ${whole(hits)} of ${whole(calls)} calls`)
    .join(", ");
  const lead = repeats
    ? `Of ${whole(repeats.executions)} sampled misses, ${whole(repeats.withinTtl)} repeated a key within the TTL. Look for a cache hint in the statement's comments, or for something that flushes the cache.`
    : sampling.spans.length === 0
      ? "Keys, warnings and errors could not be checked: connect the backends, with sampling on."
      : "Too few of its misses were sampled on the backends to check keys, warnings and errors.";
  return { code: "unexplained", message: `${figures}, and the evidence fits no known cause. ${lead}` };
}

/** Later groups explain misses by elimination, so they count only when the earlier ones find nothing. */
const CHECKS: Check[][] = [
  [prepared, overridden, bypassed, restarted, otherAccounts],
  [notStored],
  [memoryPressure, purgedEarly, keys],
];

/** Why a cache that is in place gets calls and yet hits seldom, or less than it did. */
export function diagnoseMisses(evidence: Evidence): Finding[] {
  const { sampling, ttlMs, busyNodes, traits, keyHoldsComments } = evidence;
  const { executions } = sampling;
  const keying = { ttlMs, nodes: busyNodes, byAccount: !traits.sharesAcrossAccounts, byComments: keyHoldsComments };
  const reading: Reading = {
    ...evidence,
    repeats: executions.length < MIN_SAMPLED ? null : countRepeats(executions, keying),
    shareOf: (test) => executions.filter(test).length / executions.length,
  };
  for (const group of CHECKS) {
    const findings = group.flatMap((check) => check(reading));
    if (findings.length > 0) return findings;
  }
  return evidence.settled ? [unexplained(reading)] : [];
}

export function queryChanged(quietMs: number, successor: QueryText): Finding {
  const message = `Its calls stopped ${roughly(quietMs)} ago, and a new query on the same tables is running uncached: "${successor.text.slice(0, 200)}" (query ${successor.id}). A deploy has probably changed its shape. Move the cache to the new query.`;
  return { code: "query-changed", message };
}

export function noTraffic(quietMs: number): Finding {
  const message = `No proxy has seen this query for at least ${roughly(quietMs)}. Check that the application still sends it through them, or remove the cache.`;
  return { code: "no-traffic", message };
}

export function replicationStopped(node: string, detail: string): Finding {
  const message = `${node} has stopped following the binlog, so this cache serves data that grows older without limit. ${detail} Start replication again, or pause the cache.`;
  return { code: "replication-stopped", message };
}
