import { setImmediate } from "node:timers/promises";
import { type OptionEvidence, rankOptions } from "@cachedeck/core/caches/options";
import type { CacheTraits } from "@cachedeck/core/caches/rule";
import type { EngineName } from "@cachedeck/core/fleet/node";
import { frontsOf } from "@cachedeck/core/fleet/topology";
import { judgeVariant } from "@cachedeck/core/safety/judge";
import { analyseStatement, type StatementFacts } from "@cachedeck/core/safety/statement";
import { type Assessment, saveAssessments } from "@cachedeck/db/caches/assessments";
import type { Store } from "@cachedeck/db/store";
import type { FleetNode } from "../fleet/node.ts";
import type { Catalog, KnownVariant } from "./catalog.ts";
import type { ConductBook } from "./conduct.ts";

/** Queries judged between two turns of the event loop, so that polls and clicks carry on meanwhile. */
const CHUNK = 50;

interface ProxyEngine {
  engine: EngineName;
  product: string;
  traits: CacheTraits;
  /** `null` where some node does not say. */
  accounts: string[] | null;
  /** Other proxies route to it, so the accounts that they have seen may reach it too. */
  routedTo: boolean;
}

function proxyEngines(nodes: readonly FleetNode[]): ProxyEngine[] {
  return [...Map.groupBy(nodes, ({ engine }) => engine)].flatMap(([engine, group]) => {
    const profiles = group.flatMap(({ profile }) => (profile ? [profile] : []));
    const [first] = profiles;
    if (!first?.traits) return [];
    const kinds = [...new Set(profiles.flatMap(({ traits }) => traits?.kinds ?? []))];
    const accounts = profiles.every(({ accounts }) => accounts)
      ? profiles.flatMap(({ accounts = [] }) => accounts)
      : null;
    const routedTo = group.some((node) => frontsOf(node, nodes).length > 0);
    return [{ engine, product: first.product, traits: { ...first.traits, kinds }, accounts, routedTo }];
  });
}

/** Keeps each proxied query's verdict and cache options in step with the evidence. */
export class Assessor {
  readonly #store: Store;
  readonly #catalog: Catalog;
  readonly #conduct: ConductBook;
  readonly #inTransaction: Set<number>;
  readonly #facts = new WeakMap<KnownVariant, StatementFacts>();
  readonly #stale = new Set<number>();
  #engines = "";

  constructor(store: Store, catalog: Catalog, conduct: ConductBook, inTransaction: Iterable<number>) {
    this.#store = store;
    this.#catalog = catalog;
    this.#conduct = conduct;
    this.#inTransaction = new Set(inTransaction);
  }

  queriesChanged(queryIds: Iterable<number>): void {
    for (const id of queryIds) this.#stale.add(id);
  }

  accountsChanged(accounts: readonly string[]): void {
    if (accounts.length === 0) return;
    const sentBy = (id: number): boolean =>
      this.#catalog.variantsOf(id).some(({ account }) => account !== null && accounts.includes(account));
    this.queriesChanged([...this.#catalog.proxiedQueryIds].filter(sentBy));
  }

  sawInTransaction(queryId: number): void {
    if (this.#inTransaction.has(queryId) || this.#catalog.variantsOf(queryId).length === 0) return;
    this.#inTransaction.add(queryId);
    this.#stale.add(queryId);
  }

  /** Says whether any query's options changed. */
  async assess(nodes: readonly FleetNode[]): Promise<boolean> {
    const engines = proxyEngines(nodes);
    const signature = JSON.stringify(engines);
    if (signature !== this.#engines) this.queriesChanged(this.#catalog.proxiedQueryIds);
    this.#engines = signature;
    let changed = false;
    while (this.#stale.size > 0) {
      const ids = this.#stale.values().take(CHUNK).toArray();
      for (const id of ids) this.#stale.delete(id);
      const assessments = ids.map((id) => this.#assessment(id, engines));
      if (await saveAssessments(this.#store.pool, assessments)) changed = true;
      await setImmediate();
    }
    return changed;
  }

  #assessment(id: number, engines: readonly ProxyEngine[]): Assessment {
    const all = this.#catalog.variantsOf(id);
    const seenInTransaction = this.#inTransaction.has(id);
    const accounts = [...new Set(all.flatMap(({ account }) => account ?? []))].sort();
    const evidence = engines.flatMap(({ engine, product, traits, accounts: connected, routedTo }) => {
      const accountCount = connected && new Set([...connected, ...(routedTo ? accounts : [])]).size;
      const variants = all.filter((variant) => variant.engine === engine);
      if (variants.length === 0) return [];
      return traits.kinds.map(
        (kind): OptionEvidence => ({
          engine,
          product,
          kind,
          traits,
          seenInTransaction,
          variants: variants.map((variant) => {
            const conduct = variant.account === null ? null : this.#conduct.of(variant.account);
            const statement = this.#factsOf(variant);
            return {
              ...variant,
              reasons: judgeVariant({ statement, traits, kind, conduct, seenInTransaction, accountCount }),
            };
          }),
        }),
      );
    });
    const options = rankOptions(evidence);
    return { id, options, accounts, verdict: options[0]?.verdict ?? "unsafe", inTransaction: seenInTransaction };
  }

  #factsOf(variant: KnownVariant): StatementFacts {
    const facts = this.#facts.get(variant) ?? analyseStatement(variant.text, variant);
    this.#facts.set(variant, facts);
    return facts;
  }
}
