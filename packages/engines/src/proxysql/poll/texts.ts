import { rowIn, rowsIn, tableOf } from "@cachedeck/core/counters/table";
import type { VariantKey, VariantText } from "@cachedeck/core/fleet/poll";
import { scrubText } from "@cachedeck/core/sql/scrub";
import { DEFAULT_MAX_DIGEST_BYTES } from "../variables.ts";
import type { Tracked } from "./baseline.ts";
import { type DigestRead, digestOf, MAX_CONDUCT_ROWS, parseRowKey, ROW_FIELDS } from "./digests.ts";
import { isPrepared, type Prepared } from "./prepared.ts";

interface Sources {
  /** The rows whose texts the caller already has. */
  reported: Tracked["rows"];
  tracked: Tracked["rows"];
  /** By digest. */
  texts: ReadonlyMap<string, string>;
  /** Digests that were taken in earlier without their text. */
  awaited: ReadonlySet<string>;
  prepared: Prepared;
  maxDigestBytes: number;
}

export interface Texts {
  texts: VariantText[];
  needText: string[];
  prepared: Prepared;
}

/** The variants that are new, or newly known to be prepared. */
export function describeVariants({ reported, tracked, texts, awaited, prepared, maxDigestBytes }: Sources): Texts {
  const variants = new Map<string, { variant: VariantKey; text: string; calls: bigint; known: boolean }>();
  const needText = new Set<string>();
  const nothingNew = texts.size === 0 && tracked.places === reported.places;
  for (const key of nothingNew ? [] : tracked.places.keys()) {
    const digest = digestOf(key);
    const text = texts.get(digest);
    if (text === undefined) {
      if (!reported.places.has(key)) needText.add(digest);
      continue;
    }
    const { variant, variantId } = parseRowKey(key);
    const entry = variants.get(variantId) ?? { variant, text, calls: 0n, known: false };
    entry.calls += rowIn(tracked, key)?.calls ?? 0n;
    entry.known ||= reported.places.has(key) && !awaited.has(digest);
    variants.set(variantId, entry);
  }

  const result: VariantText[] = [];
  const newlyPrepared = new Set<string>();
  for (const [variantId, { variant, text, calls, known }] of variants) {
    const wasPrepared = prepared.variantIds.has(variantId);
    if (!wasPrepared && isPrepared(prepared, variant, text)) newlyPrepared.add(variantId);
    if (known && !newlyPrepared.has(variantId)) continue;
    const clean = scrubText(text);
    const bytes = Buffer.byteLength(text);
    result.push({
      ...variant,
      text: clean,
      // A text that had to be scrubbed no longer spells out its statement either.
      truncated: bytes >= maxDigestBytes || bytes === DEFAULT_MAX_DIGEST_BYTES || clean !== text,
      prepared: wasPrepared || newlyPrepared.has(variantId),
      unsupported: null,
      lifetimeCalls: Number(calls),
    });
  }
  const variantIds = newlyPrepared.size > 0 ? prepared.variantIds.union(newlyPrepared) : prepared.variantIds;
  return { texts: result, needText: [...needText], prepared: { ...prepared, variantIds } };
}

/** The tail's transaction, SET and write statements that the caller has not seen, up to a limit in all. */
export function unreportedConduct(
  read: DigestRead,
  tracked: Tracked,
  reported: ReadonlySet<string>,
): DigestRead["conduct"] {
  if (read.conduct.places.size === 0) return read.conduct;
  const followed = new Set(tracked.rows.places.keys().map((key) => parseRowKey(key).variantId));
  const fresh = [...rowsIn(read.conduct)].filter(
    ([key]) => !reported.has(key) && !followed.has(parseRowKey(key).variantId),
  );
  return tableOf(ROW_FIELDS, fresh.slice(0, MAX_CONDUCT_ROWS - reported.size));
}
