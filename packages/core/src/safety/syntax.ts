import { wordSet } from "../sql/keywords.ts";
import type { Token } from "../sql/lexer.ts";

const BINARY_OPERATORS =
  "= <=> <> != < <= > >= << >> / % ^ & | && || := -> ->> and or xor div like regexp rlike between";
const NEEDS_MORE = wordSet(`
  ${BINARY_OPERATORS} , . + - ! ~ select distinct from where by having on join limit as not in is when then else union
`);
const CANNOT_BEGIN = wordSet(`
  ${BINARY_OPERATORS} , . ) ; from where group order having limit on join union as then else in is
`);
const FOLLOWS_NOT = wordSet("in like regexp rlike between");
const COMES_BEFORE_STAR = wordSet("select distinct , .");
const FOLLOWS_STAR = wordSet("from , ) into");
const SYMBOLS = wordSet(`${BINARY_OPERATORS} , . ; ( ) + - * ! ~ { }`);
/** Keywords that are not reserved, and so look like names. */
const NAME_LIKE = wordSet(`
  microsecond second minute hour day week month quarter year share mode skip locked of member sounds current row
  language boolean query expansion first next only ties value at time zone nested path columns ordinality error empty
  returning signed charset nulls respect last unknown system_time
`);

/**
 * Why the code cannot be a whole statement, or `null`. This is no grammar: it passes whatever a server could accept,
 * digest damage such as `qty ?` included, and catches text that is cut off, mistyped or not SQL.
 */
export function findSyntaxFault(code: readonly Token[]): string | null {
  let depth = 0;
  let namesInARow = 0;
  for (const [index, token] of code.entries()) {
    const { syntax } = token;
    const next = code[index + 1];
    if (syntax === "(") depth++;
    if (syntax === ")" && --depth < 0) return "a parenthesis is closed but never opened";
    if (token.kind === "symbol" && !SYMBOLS.has(syntax)) return "it holds a character that is not SQL";
    if (NEEDS_MORE.has(syntax) && !canFollow(syntax, next)) return `something is missing after "${token.text}"`;
    if (syntax === "*" && !isStarInPlace(code[index - 1], next)) return 'something is missing after "*"';
    const isPlainName = token.kind === "quoted" || (token.kind === "word" && !NAME_LIKE.has(token.text.toLowerCase()));
    namesInARow = isPlainName ? namesInARow + 1 : 0;
    if (namesInARow > 2) return "a keyword is missing or mistyped";
    if (lostOperatorBetween(token, next)) namesInARow = 0;
  }
  return depth > 0 ? "a parenthesis is never closed" : null;
}

/** ProxySQL drops the operator of `a - b` and leaves both spaces. It never prints two otherwise. */
export function lostOperatorBetween(token: Token, next: Token | undefined): boolean {
  return next?.start === token.start + token.text.length + 2;
}

function canFollow(syntax: string, next: Token | undefined): boolean {
  if (next === undefined) return false;
  return !CANNOT_BEGIN.has(next.syntax) || (syntax === "not" && FOLLOWS_NOT.has(next.syntax));
}

function isStarInPlace(previous: Token | undefined, next: Token | undefined): boolean {
  return next !== undefined && (!COMES_BEFORE_STAR.has(previous?.syntax ?? "") || FOLLOWS_STAR.has(next.syntax));
}
