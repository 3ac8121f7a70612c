import { OTHER_DIGEST } from "@cachedeck/core/fleet/poll";
import type { Identifier } from "./identify.ts";
import { type Cache, type Listed, MAX_QUERIES } from "./lists.ts";
import { markOf } from "./mark.ts";

/** Whom a query id's calls are credited to. */
export interface Variant {
  digest: string;
  schema: string | null;
}

export const OTHER: Variant = { digest: OTHER_DIGEST, schema: null };

interface Listing {
  /** Proxied queries and caches, the busiest first. */
  queries: Listed[];
  caches: Cache[];
  keep: ReadonlySet<string>;
  replicates: boolean;
}

/** Statements that one poll may spend on new queries. The rest wait for the next. */
const SEARCH_BUDGET = 300;

/**
 * Adds the ids that `known` lacks. A node that replicates counts uncached calls under a deep id, whose text is
 * rewritten, so those are credited to the shallow id of the same statement, whose text is the application's.
 */
export async function identifyVariants(
  known: Iterable<[string, Variant]>,
  { queries, caches, keep, replicates }: Listing,
  identifier: Identifier,
  installationId: string,
): Promise<ReadonlyMap<string, Variant>> {
  const variants = new Map(known);
  for (const { id, name, kind } of caches) {
    const mark = markOf(name, installationId);
    if (mark) variants.set(id, { digest: kind === "deep" ? mark.digest : id, schema: mark.schema });
  }
  const cached = new Set(caches.map(({ id }) => id));
  const limit = identifier.sent + SEARCH_BUDGET;
  for (const query of queries.toSorted((a, b) => Number(a.kind === "deep") - Number(b.kind === "deep"))) {
    if (identifier.sent >= limit) break;
    if (variants.has(query.id) || (variants.size >= MAX_QUERIES && !cached.has(query.id) && !keep.has(query.id)))
      continue;
    const variant = { digest: query.id, schema: await identifier.findSchema(query) };
    variants.set(query.id, variant);
    if (query.kind === "deep" || variant.schema === null || !replicates) continue;
    for (const { id } of await identifier.explainDeep(query.text)) if (!variants.has(id)) variants.set(id, variant);
  }
  return variants;
}
