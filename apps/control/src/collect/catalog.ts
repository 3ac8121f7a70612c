import type { EngineName } from "@cachedeck/core/fleet/node";
import { OTHER_DIGEST, type VariantKey, type VariantText } from "@cachedeck/core/fleet/poll";
import { displayText, fingerprint } from "@cachedeck/core/sql/fingerprint";
import { QueryMatcher } from "@cachedeck/core/sql/matcher";
import { restoreSigns } from "@cachedeck/core/sql/signs";
import { insertQueries, insertVariants, type QueryName } from "@cachedeck/db/fleet/catalog";
import type { Entities, Sql, Store } from "@cachedeck/db/store";
import { ByDigest } from "./by-digest.ts";

/** Past this many queries in a cluster, new ones are counted under "other" until idle ones make room. */
export const MAX_QUERIES = 50_000;
const OTHER_TEXT = "Other statements";

export interface KnownVariant extends Omit<VariantText, "lifetimeCalls"> {
  engine: EngineName;
  queryId: number;
}

interface BackendVariant {
  schema: string | null;
  text: string;
  truncated: boolean;
  queryId?: number;
  /** How many proxy variants were known when `queryId` was worked out. One more may change the match. */
  matchedAgainst?: number;
  /** Its + and - signs have been offered to the proxied query. */
  signsRead?: true;
}

const keyOf = (first: string | null, second: string | null): string => `${first ?? ""}\0${second ?? ""}`;
const scopeOf = (engine: string, { schema, account }: VariantKey): string => keyOf(engine, keyOf(schema, account));

/** PostgreSQL stores no NUL, and an application can send a proxy any bytes. */
export function storable(text: string): string {
  return text.replaceAll("\0", "\uFFFD");
}

function nameOf(digest: string, { schema, text, truncated }: BackendVariant): QueryName {
  // A cut text may be the start of several statements, so it is never merged with another engine's.
  const suffix = truncated ? `:${digest}` : "";
  return { schema: schema ?? "", fingerprint: fingerprint(text) + suffix, text: displayText(text) };
}

/** Which query each engine's digests belong to, in one cluster. Only the cluster's holder adds queries. */
export class Catalog {
  readonly #entities: Entities;
  readonly #pool: Sql;
  readonly #clusterId: number;
  readonly #queryIds = new Map<string, number>();
  readonly #variants = new ByDigest<KnownVariant>();
  readonly #variantsByQuery = new Map<number, KnownVariant[]>();
  readonly #backendVariants = new ByDigest<BackendVariant>();
  readonly #matcher = new QueryMatcher();
  #otherId = 0;

  private constructor({ prisma, pool }: Store, clusterId: number) {
    this.#entities = prisma;
    this.#pool = pool;
    this.#clusterId = clusterId;
  }

  static async load(store: Store, clusterId: number): Promise<Catalog> {
    const catalog = new Catalog(store, clusterId);
    const where = { clusterId };
    for (const query of await store.prisma.query.findMany({
      where,
      select: { id: true, schema: true, fingerprint: true },
    })) {
      catalog.#queryIds.set(keyOf(query.schema, query.fingerprint), query.id);
    }
    for (const { id, clusterId, ...variant } of await store.prisma.variant.findMany({
      where,
      orderBy: { id: "asc" },
    })) {
      const engine = variant.engine as EngineName;
      catalog.#remember({ ...variant, engine, schema: variant.schema || null, account: variant.account || null });
    }
    [catalog.#otherId = 0] = await catalog.#idsFor([{ schema: "", fingerprint: OTHER_DIGEST, text: OTHER_TEXT }]);
    return catalog;
  }

  get isFull(): boolean {
    return this.#queryIds.size >= MAX_QUERIES;
  }

  get proxiedQueryIds(): Iterable<number> {
    return this.#variantsByQuery.keys();
  }

  variantsOf(queryId: number): readonly KnownVariant[] {
    return this.#variantsByQuery.get(queryId) ?? [];
  }

  queryOfProxy(engine: EngineName, key: VariantKey): number {
    return this.#variants.get(scopeOf(engine, key), key.digest)?.queryId ?? this.#otherId;
  }

  /** Call `matchBackend` on the key first. */
  queryOfBackend(key: Omit<VariantKey, "account">): number {
    return this.matchedQuery(key) ?? this.#otherId;
  }

  matchedQuery({ digest, schema }: Omit<VariantKey, "account">): number | undefined {
    const queryId = this.#backendVariants.get(schema, digest)?.queryId;
    return queryId === this.#otherId ? undefined : queryId;
  }

  /** Returns the queries that gained a variant or whose variants changed. */
  async learnProxy(engine: EngineName, texts: readonly VariantText[]): Promise<number[]> {
    const touched: number[] = [];
    const fresh = new Map<string, Omit<KnownVariant, "queryId">>();
    for (const { lifetimeCalls, ...text } of texts) {
      if (text.digest === OTHER_DIGEST) continue;
      const scope = scopeOf(engine, text);
      const known = this.#variants.get(scope, text.digest);
      if (!known) fresh.set(keyOf(scope, text.digest), { ...text, engine, text: storable(text.text) });
      else if ((text.prepared && !known.prepared) || text.unsupported !== known.unsupported) {
        const data = { prepared: known.prepared || text.prepared, unsupported: text.unsupported };
        const where = { queryId: known.queryId, engine, digest: known.digest, account: known.account ?? "" };
        await this.#entities.variant.updateMany({ where, data });
        Object.assign(known, data);
        touched.push(known.queryId);
      }
    }
    const names = [...fresh.values()].map((variant) => nameOf(variant.digest, variant));
    await this.#respell(names);
    const ids = await this.#idsFor(names);
    const added = [...fresh.values()]
      .map((variant, index) => ({ ...variant, queryId: ids[index] ?? this.#otherId }))
      .filter(({ queryId }) => queryId !== this.#otherId);
    await insertVariants(this.#pool, this.#clusterId, added);
    for (const variant of added) this.#remember(variant);
    return [...touched, ...added.map(({ queryId }) => queryId)];
  }

  learnBackend(texts: readonly VariantText[]): void {
    for (const { digest, schema, text, truncated } of texts) {
      if (digest === OTHER_DIGEST || this.#backendVariants.get(schema, digest)) continue;
      this.#backendVariants.set(schema, digest, { schema, text: storable(text), truncated });
    }
  }

  /**
   * Credits each digest to the proxied query that it is. One that no proxy has seen gets a row of its own, and one
   * that could be several queries is credited to none of them. Returns the rows that were made for it.
   */
  async matchBackend(keys: readonly VariantKey[]): Promise<{ queryId: number; variant: BackendVariant }[]> {
    const unmatched = new Map<BackendVariant, QueryName>();
    for (const { digest, schema } of keys) {
      const variant = this.#backendVariants.get(schema, digest);
      if (!variant || variant.matchedAgainst === this.#variants.size) continue;
      variant.matchedAgainst = this.#variants.size;
      const match = this.#matcher.match(schema, variant.text, variant.truncated);
      if (typeof match === "number" && !variant.signsRead && /[+-]/.test(variant.text)) {
        await this.#editText(match, (text) => restoreSigns(text, variant.text));
        variant.signsRead = true;
      }
      if (match !== null) variant.queryId = match === "ambiguous" ? this.#otherId : match;
      else if (variant.queryId === undefined) unmatched.set(variant, nameOf(digest, variant));
    }
    const ids = await this.#idsFor([...unmatched.values()]);
    return [...unmatched.keys()].flatMap((variant, index) => {
      const id = ids[index] ?? this.#otherId;
      // The matcher has said that it is no proxied query, and it is stricter than the fingerprint.
      variant.queryId = this.#variantsByQuery.has(id) ? this.#otherId : id;
      return variant.queryId === this.#otherId ? [] : [{ queryId: id, variant }];
    });
  }

  /** A query that a backend saw first has the backend's spelling. The proxy's is closer to what the application sent. */
  async #respell(names: readonly QueryName[]): Promise<void> {
    for (const { schema, fingerprint, text } of names) {
      const id = this.#queryIds.get(keyOf(schema, fingerprint));
      if (id === undefined || this.#variantsByQuery.has(id)) continue;
      await this.#editText(id, (backendText) => restoreSigns(text, backendText));
    }
  }

  async #editText(id: number, edit: (text: string) => string): Promise<void> {
    const stored = await this.#entities.query.findUniqueOrThrow({ where: { id }, select: { text: true } });
    const text = edit(stored.text);
    if (text !== stored.text)
      await this.#entities.query.update({ where: { id }, data: { text }, select: { id: true } });
  }

  #remember(variant: KnownVariant): void {
    this.#variants.set(scopeOf(variant.engine, variant), variant.digest, variant);
    this.#variantsByQuery.set(variant.queryId, [...this.variantsOf(variant.queryId), variant]);
    this.#matcher.add(variant.queryId, variant.schema, variant.text, variant.truncated);
  }

  /** Adds the queries that are new, as far as the limit allows. */
  async #idsFor(names: readonly QueryName[]): Promise<(number | undefined)[]> {
    const key = (name: Omit<QueryName, "text">): string => keyOf(name.schema, name.fingerprint);
    const missing = new Map(names.filter((name) => !this.#queryIds.has(key(name))).map((name) => [key(name), name]));
    const admitted = [...missing.values()].slice(0, Math.max(0, MAX_QUERIES - this.#queryIds.size));
    for (const query of await insertQueries(this.#pool, this.#clusterId, admitted)) {
      this.#queryIds.set(key(query), query.id);
    }
    return names.map((name) => this.#queryIds.get(key(name)));
  }
}
