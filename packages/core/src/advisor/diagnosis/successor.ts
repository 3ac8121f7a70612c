import { analyseStatement } from "../../safety/statement.ts";
import { tokenize } from "../../sql/lexer.ts";

export interface QueryText {
  id: number;
  schema: string;
  text: string;
}

const MIN_LIKENESS = 0.6;

function wordsOf(text: string): Set<string> {
  const words = tokenize(text).filter(({ kind }) => kind === "word" || kind === "keyword" || kind === "quoted");
  return new Set(words.map((word) => word.text.replaceAll("`", "").toLowerCase()));
}

function tablesOf({ text, schema }: QueryText): Set<string> {
  return new Set(analyseStatement(text, { schema }).tables);
}

/** The candidate that reads the same tables in most nearly the same words, if any comes close. */
export function findSuccessor(query: QueryText, candidates: readonly QueryText[]): QueryText | null {
  const words = wordsOf(query.text);
  const tables = tablesOf(query);
  const [best] = candidates
    .filter(({ schema }) => schema === query.schema)
    .map((candidate) => {
      const theirs = wordsOf(candidate.text);
      return { candidate, likeness: words.intersection(theirs).size / words.union(theirs).size };
    })
    .filter(({ candidate, likeness }) => likeness >= MIN_LIKENESS && tables.isSubsetOf(tablesOf(candidate)))
    .sort((a, b) => b.likeness - a.likeness);
  return best?.candidate ?? null;
}
