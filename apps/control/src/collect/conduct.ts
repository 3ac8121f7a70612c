import type { Poll, ProxyDelta } from "@cachedeck/core/fleet/poll";
import { type AccountConduct, NO_CONDUCT, OBSERVED_STATEMENTS, observeStatement } from "@cachedeck/core/safety/conduct";
import { toJson } from "@cachedeck/db/json";
import type { Entities } from "@cachedeck/db/store";
import { storable } from "./catalog.ts";

/** Everything that each of a cluster's accounts has ever been seen to do. */
export class ConductBook {
  readonly #entities: Entities;
  readonly #clusterId: number;
  readonly #accounts: Map<string, AccountConduct>;

  private constructor(entities: Entities, clusterId: number, accounts: Map<string, AccountConduct>) {
    this.#entities = entities;
    this.#clusterId = clusterId;
    this.#accounts = accounts;
  }

  static async load(entities: Entities, clusterId: number): Promise<ConductBook> {
    const rows = await entities.databaseAccount.findMany({ where: { clusterId } });
    const accounts = new Map(rows.map(({ name, conduct }) => [name, conduct as unknown as AccountConduct]));
    return new ConductBook(entities, clusterId, accounts);
  }

  of(account: string): AccountConduct {
    return this.#accounts.get(account) ?? NO_CONDUCT;
  }

  /** Returns the accounts of which something new was learnt. */
  async learn({ texts, deltas, sinceMs }: Poll<ProxyDelta>): Promise<string[]> {
    const learnt = new Map<string, AccountConduct>();
    const change = (account: string | null, next: (conduct: AccountConduct) => AccountConduct): void => {
      if (account === null) return;
      const before = learnt.get(account) ?? this.of(account);
      const after = next(before);
      if (after !== before) learnt.set(account, after);
    };
    // The count only decides whether an account has been seen enough, so it stops there and costs no more writes.
    const count = (account: string | null, calls: number): void =>
      change(account, (conduct) =>
        conduct.statements < OBSERVED_STATEMENTS ? { ...conduct, statements: conduct.statements + calls } : conduct,
      );

    for (const { account, text, schema, lifetimeCalls } of texts) {
      change(account, (conduct) => observeStatement(conduct, storable(text), schema));
      if (sinceMs === null) count(account, lifetimeCalls);
    }
    for (const { account, hits, misses } of deltas) count(account, hits + misses);

    const clusterId = this.#clusterId;
    for (const [name, conduct] of learnt) {
      await this.#entities.databaseAccount.upsert({
        where: { clusterId_name: { clusterId, name } },
        create: { clusterId, name, conduct: toJson(conduct) },
        update: { conduct: toJson(conduct) },
      });
      this.#accounts.set(name, conduct);
    }
    return [...learnt.keys()];
  }
}
