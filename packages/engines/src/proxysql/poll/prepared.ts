import { hash } from "node:crypto";
import type { VariantKey } from "@cachedeck/core/fleet/poll";
import { fingerprint } from "@cachedeck/core/sql/fingerprint";
import type { Session } from "../../wire/session.ts";
import type { Globals } from "./globals.ts";

/** What applications are known to prepare. The proxy's list holds raw text, so only hashes of it are kept. */
export interface Prepared {
  /** The `preparedStamp` at which the list was last read. */
  stamp: string;
  statements: ReadonlySet<string>;
  /** The variants that match one of `statements`. */
  variantIds: ReadonlySet<string>;
}

export const NOTHING_PREPARED: Prepared = { stamp: "", statements: new Set(), variantIds: new Set() };

const MAX_STATEMENTS = 5000;
const MAX_STATEMENT_LENGTH = 8192;

export async function readPrepared(session: Session, previous: Prepared, globals: Globals): Promise<Prepared> {
  if (globals.totals.prepares === 0n || globals.preparedStamp === previous.stamp) return previous;
  const rows = await session.queryArrays(
    `SELECT schemaname,username,query FROM stats_mysql_prepared_statements_info
     WHERE length(query)<=${MAX_STATEMENT_LENGTH} ORDER BY ref_count_client DESC LIMIT ${MAX_STATEMENTS}`,
  );
  const listed = new Set(
    rows.map(([schema = null, account = null, text]) => identify({ schema, account }, text ?? "")),
  );
  // The proxy forgets statements that nobody holds open, although applications go on preparing them.
  const statements = listed.isSubsetOf(previous.statements)
    ? previous.statements
    : new Set([...listed.union(previous.statements)].slice(0, MAX_STATEMENTS));
  return { ...previous, stamp: globals.preparedStamp, statements };
}

export function isPrepared({ statements }: Prepared, variant: VariantKey, digestText: string): boolean {
  return statements.size > 0 && statements.has(identify(variant, digestText));
}

/** The list's `digest` column is another hash than the digest table's, so the two meet on our own fingerprint. */
function identify({ schema, account }: Omit<VariantKey, "digest">, text: string): string {
  return hash("sha256", JSON.stringify([schema, account, fingerprint(text)]), "base64").slice(0, 16);
}
