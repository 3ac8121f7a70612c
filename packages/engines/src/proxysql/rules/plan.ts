import type { CacheRule, ChangeResult, RuleChange } from "@cachedeck/core/caches/rule";
import type { Problem } from "@cachedeck/core/fleet/node";
import type { Variables } from "../variables.ts";
import { buildGuard } from "./guard.ts";
import { isAdoptable } from "./list.ts";
import { markOf, released, seal, tombstone } from "./mark.ts";
import { refuseOverruled, refuseRule } from "./refusals.ts";
import { DEFAULTS, type RuleRow, sameRow } from "./row.ts";
import type { Snapshot } from "./snapshot.ts";
import type { Write } from "./writes.ts";

export interface Plan {
  writes: Write[];
  /** What the runtime table must hold for each accepted change: this row, or none if the row is a tombstone. */
  expected: { change: RuleChange; row: RuleRow }[];
  failures: ChangeResult["failures"];
}

interface Context {
  installationId: string;
  variables: Variables;
  fastRouting: boolean;
}

const FIRST_RULE_ID = -1001;
/** A wider id is cut to 32 bits when loaded. */
const LOWEST_RULE_ID = -(2 ** 31);

/** Turns changes into writes to the memory table. Adoptions go first: they clear the way for the same query's other rules. */
export function planWrites(changes: RuleChange[], snapshot: Snapshot, context: Context): Plan {
  const planner = new Planner(snapshot, context);
  const expected = new Map<string, Plan["expected"][number]>();
  const failures: Plan["failures"] = [];
  for (const change of changes.toSorted((a, b) => Number(b.action === "adopt") - Number(a.action === "adopt"))) {
    const outcome = planner.plan(change);
    if (outcome === null) continue;
    if ("code" in outcome) failures.push({ change, problem: outcome });
    else expected.set(outcome.rule_id, { change, row: outcome });
  }
  return { writes: planner.writes(), expected: [...expected.values()], failures };
}

class Planner {
  readonly #snapshot: Snapshot;
  readonly #context: Context;
  readonly #memory: Map<string, RuleRow>;
  readonly #writes = new Map<string, Write>();
  #nextId = FIRST_RULE_ID;

  constructor(snapshot: Snapshot, context: Context) {
    this.#snapshot = snapshot;
    this.#context = context;
    this.#memory = new Map(snapshot.memory);
    for (const id of [...snapshot.runtime.keys(), ...snapshot.memory.keys()]) {
      this.#nextId = Math.min(this.#nextId, Number(id) - 1);
    }
  }

  writes(): Write[] {
    return [...this.#writes.values()].filter(({ before, after }) => !sameRow(before, after));
  }

  /** The row written, a refusal, or `null` when there is nothing to do. */
  plan(change: RuleChange): RuleRow | Problem | null {
    if (change.action === "create") return this.#write(change.rule, this.#existingId(change.rule));
    if (change.action === "adopt") return this.#adopt(change.ref, change.rule);
    const current = this.#memory.get(change.ref) ?? this.#snapshot.runtime.get(change.ref);
    if (current === undefined) return change.action === "update" ? this.plan({ ...change, action: "create" }) : null;
    const mark = markOf(current, this.#context.installationId);
    if (mark === null) {
      return {
        code: "not-ours",
        message: `Rule ${current.rule_id} does not carry this installation's mark.`,
        fix: "Adopt it first, or change it on the proxy.",
      };
    }
    if (change.action === "update") return this.#write(change.rule, change.ref);
    return this.#put(change.action === "release" ? released(current) : tombstone(change.ref, mark));
  }

  /** Finds a rule that an earlier attempt made, or that someone deactivated, so that a repeat adds no twin. */
  #existingId({ cacheId, digest, schema, account }: CacheRule): string | undefined {
    return this.#memory.values().find((row) => {
      const sameVariant = row.digest === digest && row.schemaname === schema && row.username === account;
      return sameVariant && markOf(row, this.#context.installationId)?.cache === cacheId;
    })?.rule_id;
  }

  #adopt(ref: string, rule: CacheRule): RuleRow | Problem {
    const row = this.#memory.get(ref);
    const active = [...this.#memory.values()].filter((other) => other.active === "1");
    const adoptable =
      row !== undefined &&
      sameRow(row, this.#snapshot.runtime.get(ref)) &&
      row.digest === rule.digest &&
      (row.username || rule.account) === rule.account &&
      (row.schemaname || rule.schema) === rule.schema &&
      isAdoptable(row, active, this.#context.fastRouting);
    if (!adoptable) {
      return {
        code: "not-adoptable",
        message: `Rule ${ref} is gone, covers another query, or does more than cache this one.`,
        fix: "Remove its cache_ttl on the proxy, then create the cache here.",
      };
    }
    this.#memory.delete(ref);
    const outcome = this.#write(rule, undefined, row);
    if ("code" in outcome) this.#memory.set(ref, row);
    return outcome;
  }

  #write(rule: CacheRule, ruleId: string | undefined, replaced?: RuleRow): RuleRow | Problem {
    const { installationId, variables } = this.#context;
    const refusal = refuseRule(rule, variables) ?? refuseOverruled(rule, this.#memory, installationId);
    if (refusal) return refusal;
    if (ruleId === undefined && this.#nextId < LOWEST_RULE_ID) {
      return {
        code: "no-rule-id",
        message: "No rule id is free ahead of this proxy's first rule.",
        fix: "Give that rule a higher rule_id.",
      };
    }
    const row: RuleRow = {
      ...DEFAULTS,
      rule_id: ruleId ?? String(this.#nextId--),
      active: "1",
      username: rule.account,
      schemaname: rule.schema,
      digest: rule.digest,
      match_pattern: buildGuard(rule.text, variables),
      cache_ttl: String(rule.ttlMs),
      comment: `Cachedeck cache ${rule.cacheId}`,
    };
    const mark = { installation: installationId, cache: rule.cacheId, replaces: replaced?.rule_id };
    return this.#put(seal(row, mark), replaced);
  }

  #put(after: RuleRow, replaced?: RuleRow): RuleRow {
    const before = replaced ?? this.#writes.get(after.rule_id)?.before ?? this.#snapshot.memory.get(after.rule_id);
    this.#writes.set(after.rule_id, { before, after });
    this.#memory.set(after.rule_id, after);
    return after;
  }
}
