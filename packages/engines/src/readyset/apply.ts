import type { CacheRule, CacheTraits, ChangeResult, RuleChange } from "@cachedeck/core/caches/rule";
import { StatementError } from "../wire/failures.ts";
import type { Cell } from "../wire/session.ts";
import type { Identifier } from "./identify.ts";
import { describeTampering, hasDefaultRefresh, type Inventory, isAdoptable, isRetired } from "./inventory.ts";
import { type Cache, kindWord, readCaches, readProxied, refusalIn } from "./lists.ts";
import { cacheName, type Mark, markOf } from "./mark.ts";
import { checkRule, Refusal } from "./refusals.ts";
import { quoteName, type Server } from "./server.ts";

interface Context {
  server: Server;
  identifier: Identifier;
  inventory: Inventory;
  installationId: string;
  traits: CacheTraits;
  dryRun: boolean;
}

/** Nothing is stored, and no call waits for another's result. */
const RETIRED = "POLICY TTL 0 SECONDS COALESCE 0 SECONDS";

/** One batch of changes. Each stands alone, and every statement leaves the node in a state that is safe to keep. */
export class CacheBatch {
  readonly #context: Context;
  readonly #statements: string[] = [];
  #caches: Cache[] = [];

  constructor(context: Context) {
    this.#context = context;
  }

  async apply(changes: RuleChange[]): Promise<ChangeResult> {
    const failures: ChangeResult["failures"] = [];
    this.#caches = await readCaches(this.#context.server);
    // Removals go first: a query holds one cache at a time.
    for (const change of changes.toSorted((a, b) => Number("rule" in a) - Number("rule" in b))) {
      try {
        await this.#applyOne(change);
      } catch (error) {
        if (error instanceof Refusal) failures.push({ change, problem: error.problem });
        else if (error instanceof StatementError)
          failures.push({ change, problem: refusedBy(error.serverMessage).problem });
        else throw error;
      }
    }
    return { statements: this.#statements, failures, blocked: null };
  }

  async #applyOne(change: RuleChange): Promise<void> {
    if ("rule" in change) return this.#write(change.rule, change.action === "create" ? null : change);
    const cache = this.#caches.find(({ name }) => name === change.ref);
    if (!cache) return;
    const mark = markOf(cache.name, this.#context.installationId);
    if (!mark) throw notOurs(cache);
    if (change.action === "release") return this.#release(cache, mark);
    if (cache.kind === "deep") return this.#drop(cache);
    if (change.action === "remove") return this.#retire(cache, mark);
    if (!isRetired(cache)) throw new Refusal("not-retired", "This cache is still serving.", "Remove it first.");
    await this.#unstore(cache, mark);
    await this.#drop(cache);
  }

  /** Before 1.28 a dropped cache returns at a restart, unless it was first replaced by one made from its id. */
  async #unstore(cache: Cache, mark: Mark): Promise<void> {
    const fromId = `CREATE SHALLOW CACHE ${RETIRED} ${quoteName(cache.name)} FROM ${cache.id}`;
    try {
      await this.#send(fromId);
    } catch (error) {
      // The node forgets every id when it first reads its schemas, a moment after a start. The text brings one back.
      if (!(error instanceof StatementError && error.serverMessage.includes("No query known by id"))) throw error;
      await this.#createRetired(cache, mark);
      await this.#send(fromId);
    }
  }

  async #write(rule: CacheRule, replacing: { action: "update" | "adopt"; ref: string } | null): Promise<void> {
    const { identifier, installationId, server, traits } = this.#context;
    const mark = { ...rule, schema: checkRule(rule, traits) };
    const name = cacheName(installationId, mark, rule);
    const id = await this.#requireId(mark, rule.text, server.features.shallow ? "ttl" : "deep");

    // CREATE silently drops any cache of either kind on the same query, whoever made it.
    const hasDeep = rule.kind === "deep" || this.#caches.some(({ kind }) => kind === "deep");
    const deep = hasDeep ? await identifier.explainDeep(rule.text) : [];
    const ids = [id, ...deep.map((spelling) => spelling.id)];
    for (const cache of this.#caches.filter((other) => ids.includes(other.id) || other.name === name)) {
      const owner = markOf(cache.name, installationId);
      const adopting = replacing?.action === "adopt" && replacing.ref === cache.name && isAdoptable(cache);
      if (!adopting && (!owner || (owner.cacheId !== rule.cacheId && !isRetired(cache)))) throw notOurs(cache);
      if (owner && cache.name === name && describeTampering(cache, owner, installationId) === null) return;
      if (cache.kind === "ttl" && rule.kind === "deep") {
        throw new Refusal(
          "shallow-in-the-way",
          "A deep cache would drop this query's TTL cache, which breaks statements prepared while that existed.",
          "Remove the TTL cache and drop it for good first.",
        );
      }
    }

    if (rule.kind === "deep") await this.#build(name, deep);
    else {
      const refresh = rule.refreshMs === null ? "" : ` REFRESH ${duration(rule.refreshMs)}`;
      await this.#createShallow(name, `POLICY TTL ${duration(rule.ttlMs)}${refresh}`, mark, rule.text, rule.ttlMs);
    }
    // Our name can have been reused by hand for another query, which the new cache then does not replace.
    const stray = replacing?.action === "update" && this.#caches.find((cache) => cache.name === replacing.ref);
    if (stray && stray.name !== name && !ids.includes(stray.id))
      await this.#applyOne({ action: "remove", ref: stray.name });
  }

  /** Proves that `text`, under the mark's schema, is the query that the traffic has. */
  async #requireId({ digest, schema }: Mark, text: string, kind: Cache["kind"]): Promise<string> {
    const { identifier } = this.#context;
    const explained = (await identifier.use(schema)) ? await identifier.explain(kind, text) : null;
    if (explained?.id !== digest) {
      throw new Refusal(
        "other-query",
        `Under schema ${schema}, this node does not take that text for ${digest}, so its cache would never be used.`,
        "Check that the node's account can use the schema, or cache the query on ProxySQL.",
      );
    }
    const reason = refusalIn(explained.support);
    if (reason) throw refusedBy(reason);
    return digest;
  }

  /** Made from text, under the query's schema: one made from an id is gone after a restart. */
  async #createShallow(name: string, policy: string, mark: Mark, text: string, ttlMs: number): Promise<void> {
    this.#statements.push(`USE ${quoteName(mark.schema)}`);
    await this.#send(`CREATE SHALLOW CACHE ${policy} ${quoteName(name)} FROM ${text}`);
    await this.#readBack(name, (cache) => cache?.id === mark.digest && cache.ttlMs === ttlMs);
  }

  async #build(name: string, spellings: Awaited<ReturnType<Identifier["explainDeep"]>>): Promise<void> {
    const { inventory, server } = this.#context;
    await inventory.checkBuilds();
    if (inventory.building.has(name)) return;
    const failure = inventory.failedBuilds.get(name);
    if (failure !== undefined) {
      if (!this.#context.dryRun) inventory.failedBuilds.delete(name);
      throw refusedBy(failure);
    }
    const seen = new Set([...(await readProxied(server, "deep")), ...this.#caches].map(({ id }) => id));
    const chosen = spellings.find(({ id }) => seen.has(id));
    if (!chosen) {
      const message = "This node has seen no call that a deep cache of this statement would serve.";
      throw new Refusal(
        "no-deep-traffic",
        message,
        "Send it traffic, or use a TTL cache: the id may depend on values.",
      );
    }
    if (chosen.support === "pending") {
      throw new Refusal("snapshotting", "The node is still copying its tables.", "Wait for the snapshot to finish.");
    }
    const reason = refusalIn(chosen.support);
    if (reason) throw refusedBy(reason);
    const kind = kindWord(server.features.shallow, "deep");
    const rows = await this.#send(`CREATE ${kind}CACHE CONCURRENTLY ${quoteName(name)} FROM ${chosen.text}`);
    const migration = rows[0]?.[0];
    if (migration && /^\d+$/.test(migration)) inventory.building.set(name, migration);
  }

  /** A DROP would fail every execution of a statement that was prepared while the cache existed. */
  async #retire(cache: Cache, mark: Mark): Promise<void> {
    if (isRetired(cache)) return;
    await this.#createRetired(cache, mark);
    if (this.#context.dryRun) cache.ttlMs = 0;
  }

  async #createRetired(cache: Cache, mark: Mark): Promise<void> {
    const actual = { ...mark, digest: cache.id };
    const name = cacheName(this.#context.installationId, actual, { kind: "ttl", ttlMs: 0, refreshMs: null });
    await this.#requireId(actual, cache.text, "ttl");
    await this.#createShallow(name, RETIRED, actual, cache.text, 0);
  }

  async #release(cache: Cache, mark: Mark): Promise<void> {
    if (cache.kind === "deep") {
      throw new Refusal("cannot-release", "A deep cache cannot be renamed.", "Remove it, and create it on the node.");
    }
    const every = cache.options.some((option) => option.startsWith("refresh every")) ? "EVERY " : "";
    const policy = [
      `POLICY TTL ${duration(cache.ttlMs)}`,
      ...(every || !hasDefaultRefresh(cache) ? [`REFRESH ${every}${duration(cache.refreshMs)}`] : []),
      `COALESCE ${duration(cache.coalesceMs)}`,
      ...cache.options
        .filter((option) => /^(always|until write|adaptive)$/.test(option))
        .map((word) => word.toUpperCase()),
    ];
    const actual = { ...mark, digest: cache.id };
    await this.#requireId(actual, cache.text, "ttl");
    await this.#createShallow(`released_${cache.id}`, policy.join(" "), actual, cache.text, cache.ttlMs);
  }

  async #drop({ name }: Cache): Promise<void> {
    await this.#send(`DROP CACHE ${quoteName(name)}`);
    await this.#readBack(name, (cache) => cache === undefined);
  }

  async #readBack(name: string, isRight: (cache: Cache | undefined) => boolean): Promise<void> {
    if (this.#context.dryRun) return;
    this.#caches = await readCaches(this.#context.server);
    if (isRight(this.#caches.find((cache) => cache.name === name))) return;
    throw new Refusal("read-back", `Cache ${name} did not read back as it was written.`, "Check the node's log.");
  }

  async #send(statement: string): Promise<Cell[][]> {
    this.#statements.push(statement);
    return this.#context.dryRun ? [] : this.#context.server.session.queryArrays(statement);
  }
}

function duration(ms: number): string {
  return ms % 1000 === 0 ? `${ms / 1000} SECONDS` : `${ms} MILLISECONDS`;
}

function notOurs({ name }: Cache): Refusal {
  return new Refusal(
    "not-ours",
    `Cache ${name} already covers this query and belongs to someone else.`,
    "Adopt it, or drop it on the node.",
  );
}

function refusedBy(reason: string): Refusal {
  return new Refusal(
    "refused",
    `Readyset refused: ${reason}`,
    "Mend that on the node, or cache the query on ProxySQL.",
  );
}
