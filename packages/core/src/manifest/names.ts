import { ProblemError } from "../fleet/node.ts";
import { fingerprint } from "../sql/fingerprint.ts";

function fold(name: string): string {
  return name.normalize("NFKC").toLowerCase();
}

/** The known name that `typed` means: itself, or the only one that differs in letter case or Unicode form alone. */
export function resolveName(typed: string, known: readonly string[]): string {
  if (known.includes(typed)) return typed;
  const alike = known.filter((name) => fold(name) === fold(typed));
  return alike.length === 1 ? (alike[0] as string) : typed;
}

export interface KnownQuery {
  id: number;
  schema: string;
  text: string;
  fingerprint: string;
}

export const UNSEEN = "unseen-query";

/** Finds a cluster's query from its SQL, spelled with any values, spacing or letter case. */
export function queryFinder<Query extends KnownQuery>(
  queries: readonly Query[],
): (sql: string, schema?: string) => Query {
  const byText = Map.groupBy(queries, (query) => query.text);
  const byFingerprint = Map.groupBy(queries, (query) => query.fingerprint);
  let byLowerCase: Map<string, Query[]> | undefined;
  function caseBlind(sql: string): Query[] | undefined {
    byLowerCase ??= Map.groupBy(queries, (query) => fingerprint(query.text.toLowerCase()));
    return byLowerCase.get(fingerprint(sql.toLowerCase()));
  }
  // Table names can be case-sensitive, so the closest spelling wins.
  const searches = [(sql: string) => byText.get(sql), (sql: string) => byFingerprint.get(fingerprint(sql)), caseBlind];
  const schemas = [...new Set(queries.map((query) => query.schema))];
  const schemasOf = (found: Query[]): string => [...new Set(found.map((query) => `"${query.schema}"`))].join(", ");

  return (sql, typedSchema) => {
    const schema = typedSchema && resolveName(typedSchema, schemas);
    const elsewhere: Query[] = [];
    for (const search of searches) {
      const found = search(sql) ?? [];
      const [query, ...others] = found.filter((each) => schema === undefined || each.schema === schema);
      if (query && others.length === 0) return query;
      if (query) {
        const fix = others.some((other) => other.schema !== query.schema)
          ? `Add a schema: one of ${schemasOf(found)}.`
          : "Spell it as `cachedeck queries` does.";
        throw new ProblemError({ code: "ambiguous-query", message: "This SQL fits several queries.", fix });
      }
      elsewhere.push(...found);
    }
    throw new ProblemError({
      code: UNSEEN,
      message: `The cluster has not seen this query${elsewhere.length > 0 ? ` in schema "${schema}", only in ${schemasOf(elsewhere)}` : ""}.`,
      fix: "Check it against `cachedeck queries`, or pass --skip-unseen to leave it for a later run.",
    });
  };
}
