import type { CacheKind, CacheTraits } from "../caches/rule.ts";
import { isHiddenTable } from "../sql/tables.ts";
import { type AccountConduct, NO_CONDUCT, OBSERVED_STATEMENTS } from "./conduct.ts";
import { listNames, reason } from "./reasons.ts";
import type { StatementFacts } from "./statement.ts";
import type { Reason } from "./verdict.ts";

export interface VariantEvidence {
  statement: StatementFacts;
  traits: CacheTraits;
  kind: CacheKind;
  /** `null` when nothing is known about the account. */
  conduct: AccountConduct | null;
  seenInTransaction: boolean;
  /** How many application accounts reach the node. `null` where it does not say. */
  accountCount: number | null;
}

/** Every reason against caching one variant on one engine. None means that it is safe. */
export function judgeVariant(evidence: VariantEvidence): Reason[] {
  const { statement, traits, kind, seenInTransaction, accountCount } = evidence;
  const conduct = evidence.conduct ?? NO_CONDUCT;
  const reasons = [...statement.reasons];

  const temporary = statement.tables.filter((table) => conduct.temporaryTables.includes(table));
  if (temporary.length > 0 && !reasons.some(({ code }) => code === "session-state")) {
    const message = `It reads the temporary table ${listNames(temporary)}, of which each connection has its own.`;
    reasons.push(reason("session-state", message));
  }
  if (traits.cachesInTransactions) reasons.push(...judgeTransactions(statement, conduct, seenInTransaction));
  if (traits.ignoresSessionSettings) reasons.push(...judgeSettings(conduct));
  if (traits.sharesAcrossAccounts && (accountCount === null || accountCount > 1)) {
    const who = accountCount === null ? "It is not known which accounts" : `${accountCount} accounts`;
    const message = `${who} reach this node, and it serves cached rows to all, whatever their grants.`;
    reasons.push(reason("shared-across-users", message));
  }
  if (kind === "deep" && statement.selfJoin) {
    const message = "It reads one table twice, and deep caches of such queries have gone wrong. Use a TTL cache.";
    reasons.push(reason("self-join", message));
  }
  return reasons;
}

function judgeTransactions({ tables }: StatementFacts, conduct: AccountConduct, seenInTransaction: boolean): Reason[] {
  const reasons: Reason[] = [];
  const { writtenTables } = conduct;
  const written = tables.some(isHiddenTable) ? writtenTables : tables.filter((table) => writtenTables.includes(table));
  if (written.length > 0 || (conduct.writesAnywhere && tables.length > 0)) {
    const writes = written.length > 0 ? `writes ${listNames(written)}` : `may write ${listNames(tables)}`;
    if (seenInTransaction) {
      const message =
        `It runs inside transactions of an account that ${writes}, so a value that is then rolled back would reach ` +
        "other connections. Readyset bypasses its cache in transactions and can cache it safely.";
      reasons.push(reason("in-transaction", message));
    } else if (conduct.usesTransactions) {
      const message =
        `Its account uses transactions and ${writes}. The query has not been seen inside one, but if it runs there, ` +
        "uncommitted values would reach other connections.";
      reasons.push(reason("maybe-in-transaction", message));
    }
  }
  if (conduct.statements < OBSERVED_STATEMENTS) {
    const message =
      `Only ${conduct.statements} of the ${OBSERVED_STATEMENTS} statements needed to tell whether its account ` +
      "writes inside transactions have been seen.";
    reasons.push(reason("not-observed", message));
  }
  return reasons;
}

function judgeSettings({ setsTimeZone, characterSets }: AccountConduct): Reason[] {
  const habits = [
    ...(setsTimeZone ? ["sets its time zone"] : []),
    ...(characterSets.length > 1 ? [`mixes character sets (${listNames(characterSets)})`] : []),
  ];
  if (habits.length === 0) return [];
  const message = `Its account ${habits.join(" and ")}, and the cache serves one answer whatever a connection has set.`;
  return [reason("session-settings", message)];
}
