import { wordSet } from "../sql/keywords.ts";
import { isCode, type Token } from "../sql/lexer.ts";
import { trustedTokens } from "../sql/scrub.ts";
import { findTables, qualifiedName } from "../sql/tables.ts";
import { whole } from "../words.ts";
import { findHazards } from "./hazards.ts";
import { listNames, reason } from "./reasons.ts";
import { findSyntaxFault } from "./syntax.ts";
import type { Reason } from "./verdict.ts";

/** What the text alone says about a statement. Plain JSON. */
export interface StatementFacts {
  reasons: Reason[];
  /** The tables that it names, as lower-case `schema.table`; the schema is empty when unknown. */
  tables: string[];
  /** It reads one table more than once, in a join or a subquery. */
  selfJoin: boolean;
}

export const MAX_STATEMENT_LENGTH = 262_144;

const SYSTEM_SCHEMAS = wordSet("information_schema performance_schema mysql sys");

/** Judges raw SQL or any engine's digest text, in time linear in its length. */
export function analyseStatement(
  text: string,
  { truncated = false, schema = null }: { truncated?: boolean; schema?: string | null } = {},
): StatementFacts {
  if (text.length > MAX_STATEMENT_LENGTH) {
    const limit = whole(MAX_STATEMENT_LENGTH);
    return { reasons: [unparsed(`it is longer than ${limit} characters`)], tables: [], selfJoin: false };
  }
  const tokens = trustedTokens(text);
  const code = tokens.filter(isCode);
  while (code.at(-1)?.syntax === ";") code.pop();
  const references = findTables(code).map((reference) => qualifiedName(reference, schema));
  const tables = [...new Set(references)];
  const facts = { tables, selfJoin: tables.length < references.length };

  if (code.length === 0) return { ...facts, reasons: [unparsed("it is empty")] };
  if (!isRead(code)) return { ...facts, reasons: [reason("not-a-select", "Only a SELECT can be cached.")] };

  const reasons = findHazards(code);
  if (code.some((token) => token.syntax === ";")) {
    reasons.unshift(reason("not-a-select", "It holds several statements, and only a single SELECT can be cached."));
  }
  const system = tables.filter((table) => SYSTEM_SCHEMAS.has(table.slice(0, table.indexOf("."))));
  if (system.length > 0) {
    reasons.push(reason("system-schema", `It reads ${listNames(system)}, which differs by server and by the moment.`));
  }
  if (truncated) {
    reasons.push(reason("truncated", "The engine cut its text short, and the rest may lock rows or write."));
  } else {
    const fault = tokens.some((token) => token.unclosed) ? "a quote or comment is never closed" : findSyntaxFault(code);
    if (fault !== null) reasons.push(unparsed(fault));
  }
  return { ...facts, reasons };
}

function unparsed(fault: string): Reason {
  return reason("unparsed", `It cannot be read as a whole statement: ${fault}.`);
}

function isRead(code: readonly Token[]): boolean {
  const first = code.find((token) => token.syntax !== "(")?.syntax;
  const selects = first === "select" || (first === "with" && code.some((token) => token.syntax === "select"));
  return selects && !code.some((_, index) => isWriteVerb(code, index));
}

/** INSERT and REPLACE are also string functions, and UPDATE also ends a locking read. */
export function isWriteVerb(code: readonly Token[], index: number): boolean {
  const syntax = code[index]?.syntax;
  if (syntax === "insert" || syntax === "replace") return code[index + 1]?.syntax !== "(";
  return syntax === "delete" || (syntax === "update" && code[index - 1]?.syntax !== "for");
}
