import type { Sql } from "../store.ts";
import type { StoredQuery } from "./stored.ts";

export type Assessment = Pick<StoredQuery, "id" | "verdict" | "options" | "accounts" | "inTransaction">;

/** Stores the verdicts on proxied queries, and says whether any differed. */
export async function saveAssessments(sql: Sql, assessments: readonly Assessment[]): Promise<boolean> {
  const { rowCount } = await sql.query(
    `UPDATE "Query" q
     SET (proxied, verdict, options, accounts, "inTransaction") = (true, a.verdict, a.options, a.accounts, a."inTransaction")
     FROM jsonb_to_recordset($1) AS a(id int, verdict text, options jsonb, accounts text[], "inTransaction" bool)
     WHERE q.id = a.id
       AND (q.proxied, q.options, q.accounts, q."inTransaction") IS DISTINCT FROM (true, a.options, a.accounts, a."inTransaction")`,
    [JSON.stringify(assessments)],
  );
  return Boolean(rowCount);
}
