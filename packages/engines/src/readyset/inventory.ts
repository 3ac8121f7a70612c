import type { ObservedRule } from "@cachedeck/core/caches/rule";
import { scrubText } from "@cachedeck/core/sql/scrub";
import type { Identifier } from "./identify.ts";
import { type Cache, readCaches, refusalIn } from "./lists.ts";
import { cacheName, type Mark, markOf } from "./mark.ts";
import { rowsOrNull, type Server } from "./server.ts";
import type { Variant } from "./variants.ts";

/** Statements that one listing may spend on finding the schemas of other people's caches. */
const SEARCH_BUDGET = 200;

/** A node's caches, and the deep ones that this connection has asked for and that are not listed yet. */
export class Inventory {
  readonly #server: Server;
  readonly #identifier: Identifier;
  readonly #installationId: string;
  #schemas = new Map<string, string | null>();
  /** As the latest poll identified them. */
  variants: ReadonlyMap<string, Variant> = new Map();
  /** Migration ids by cache name. */
  readonly building = new Map<string, string>();
  /** Why a build failed, by cache name. The node says so only once. */
  readonly failedBuilds = new Map<string, string>();

  constructor(server: Server, identifier: Identifier, installationId: string) {
    this.#server = server;
    this.#identifier = identifier;
    this.#installationId = installationId;
  }

  async list(): Promise<ObservedRule[]> {
    await this.checkBuilds();
    const caches = await readCaches(this.#server);
    await this.#findSchemas(caches.filter(({ name }) => markOf(name, this.#installationId) === null));
    const rules = caches.map((cache) => this.#observe(cache));
    const unlisted = [...this.building.keys()].filter((name) => !caches.some((cache) => cache.name === name));
    return [...rules, ...unlisted.map((name) => this.#observeBuild(name))];
  }

  async checkBuilds(): Promise<void> {
    for (const [name, migration] of this.building) {
      const rows = await rowsOrNull(this.#server.session, `SHOW READYSET MIGRATION STATUS ${migration}`);
      const status = rows?.[0]?.[0] ?? "";
      if (status === "Pending") continue;
      this.building.delete(name);
      if (status.startsWith("Failed")) this.failedBuilds.set(name, refusalIn(`no: ${status}`) ?? "");
    }
  }

  async #findSchemas(foreign: Cache[]): Promise<void> {
    const limit = this.#identifier.sent + SEARCH_BUDGET;
    const schemas = new Map<string, string | null>();
    for (const cache of foreign) {
      const known = this.variants.get(cache.id)?.schema ?? this.#schemas.get(cache.id);
      if (known !== undefined) schemas.set(cache.id, known);
      else if (this.#identifier.sent < limit) schemas.set(cache.id, await this.#identifier.findSchema(cache));
    }
    this.#schemas = schemas;
  }

  #observe(cache: Cache): ObservedRule {
    const mark = markOf(cache.name, this.#installationId);
    const schema = mark?.schema ?? this.#schemas.get(cache.id) ?? null;
    const retired = isRetired(cache);
    const explicitRefresh = mark !== null && cache.name === cacheName(this.#installationId, mark, cache);
    const defaultRefresh = cache.kind === "deep" || (hasDefaultRefresh(cache) && !explicitRefresh);
    return {
      ref: cache.name,
      cacheId: mark?.cacheId ?? null,
      digest: mark?.digest ?? this.variants.get(cache.id)?.digest ?? cache.id,
      schema,
      account: null,
      text: scrubText(cache.text),
      kind: cache.kind,
      ttlMs: cache.ttlMs,
      refreshMs: defaultRefresh ? null : cache.refreshMs,
      status: retired ? "retired" : "live",
      tampered: mark && !retired ? describeTampering(cache, mark, this.#installationId) : null,
      adoptable: mark === null && schema !== null && isAdoptable(cache),
    };
  }

  #observeBuild(name: string): ObservedRule {
    const mark = markOf(name, this.#installationId);
    return {
      ref: name,
      cacheId: mark?.cacheId ?? null,
      digest: mark?.digest ?? null,
      schema: mark?.schema ?? null,
      account: null,
      text: null,
      kind: "deep",
      ttlMs: 0,
      refreshMs: null,
      status: "building",
      tampered: null,
      adoptable: false,
    };
  }
}

export function isRetired({ kind, ttlMs }: Cache): boolean {
  return kind === "ttl" && ttlMs === 0;
}

/** Adopting renames, which would rebuild a deep cache, and ours never serve inside transactions. */
export function isAdoptable(cache: Cache): boolean {
  return cache.kind === "ttl" && !isRetired(cache) && cache.options.length === 0;
}

/** Left to itself, Readyset refreshes at half the TTL. */
export function hasDefaultRefresh({ ttlMs, refreshMs }: Cache): boolean {
  return refreshMs === Math.floor(ttlMs / 2);
}

export function describeTampering(cache: Cache, mark: Mark, installationId: string): string | null {
  if (cache.options.length > 0) return `The cache was re-created by hand with ${cache.options.join(", ")}.`;
  if (cache.kind === "ttl" && cache.id !== mark.digest) return "The cache was re-created by hand for another query.";
  const refreshes = hasDefaultRefresh(cache) ? [null, cache.refreshMs] : [cache.refreshMs];
  const intact = refreshes.some((refreshMs) => cacheName(installationId, mark, { ...cache, refreshMs }) === cache.name);
  return intact ? null : `Its TTL is ${cache.ttlMs} ms.`;
}
