import type { Policy } from "./grammar.ts";
import type { Shape } from "./shape.ts";

export interface Definition {
  name: string;
  shape: Shape;
  policy: Policy;
}

interface Entry {
  bytes: Buffer;
  storedAtMs: number;
  accessedAtMs: number;
  refreshing: boolean;
}

export class ShallowCache {
  readonly definition: Definition;
  /** Oldest first. */
  readonly #entries = new Map<string, Entry>();

  constructor(definition: Definition) {
    this.definition = definition;
  }

  entries(): Map<string, Entry> {
    for (const [key, { storedAtMs }] of this.#entries) {
      if (Date.now() - storedAtMs < this.definition.policy.ttlMs) break;
      this.#entries.delete(key);
    }
    return this.#entries;
  }

  /** `stale` is true for the one hit that has to start the entry's refresh. */
  get(key: string): { bytes: Buffer; stale: boolean } | undefined {
    const entry = this.entries().get(key);
    if (entry === undefined) return undefined;
    entry.accessedAtMs = Date.now();
    const stale = !entry.refreshing && entry.accessedAtMs - entry.storedAtMs >= this.definition.policy.refreshMs;
    entry.refreshing ||= stale;
    return { bytes: entry.bytes, stale };
  }

  set(key: string, bytes: Buffer): void {
    this.#entries.delete(key);
    this.#entries.set(key, { bytes, storedAtMs: Date.now(), accessedAtMs: Date.now(), refreshing: false });
  }

  flush(): void {
    this.#entries.clear();
  }
}

/** A node's caches, with the faults that 1.26 has in keeping them across a restart. */
export class Caches {
  readonly byId = new Map<string, ShallowCache>();
  readonly #stored: Set<Definition>;

  /** `stored` outlives the node. Where two of its definitions clash, the older one wins. */
  constructor(stored: Set<Definition>) {
    this.#stored = stored;
    for (const definition of stored) {
      if (this.#clashing(definition).length === 0) this.byId.set(definition.shape.id, new ShallowCache(definition));
    }
  }

  named(name: string): ShallowCache | undefined {
    return this.byId.values().find(({ definition }) => definition.name === name);
  }

  /** Replaces, without a word, any cache with the same name or query. */
  create(definition: Definition, { durable }: { durable: boolean }): void {
    for (const old of this.#clashing(definition)) {
      this.byId.delete(old.shape.id);
      this.#stored.delete(old);
    }
    this.byId.set(definition.shape.id, new ShallowCache(definition));
    if (durable) this.#stored.add(definition);
  }

  /** Leaves the stored definition, so the cache is back after a restart. */
  drop(name: string): boolean {
    return this.byId.delete(this.named(name)?.definition.shape.id ?? "");
  }

  dropAll(): void {
    this.byId.clear();
    this.#stored.clear();
  }

  #clashing({ name, shape }: Definition): Definition[] {
    const definitions = [...this.byId.values()].map(({ definition }) => definition);
    return definitions.filter((other) => other.name === name || other.shape.id === shape.id);
  }
}
