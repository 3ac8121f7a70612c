import { isName, nameOf, type Token } from "../sql/lexer.ts";
import { FUNCTION_HAZARDS, type FunctionHazard, isHarmlessFunction } from "./functions.ts";
import { listNames, reason } from "./reasons.ts";
import { lostOperatorBetween } from "./syntax.ts";
import type { Reason } from "./verdict.ts";

type Hazard = FunctionHazard | "locking-read" | "unknown-function";
type Finding = [hazard: Hazard, culprit: string];

const CONSEQUENCES: Record<Hazard, string> = {
  "side-effect": "A cached answer would skip its effect.",
  "locking-read": "A cached answer would take no lock.",
  "session-state": "A cache would give one connection's answer to others.",
  "unique-value": "A cache would hand out the same value again.",
  "time-dependent": "The clock stands still for as long as an answer is cached.",
  random: "Every caller gets the same draw for as long as it is cached.",
  "unknown-function": "It is not a known built-in function, so it may write or depend on the session.",
};

/** The reasons that follow from functions, variables and clauses anywhere in the code, one for each kind. */
export function findHazards(code: readonly Token[]): Reason[] {
  const closers = pairParentheses(code);
  const culprits = new Map<Hazard, Set<string>>();
  for (let index = 0; index < code.length; index++) {
    const finding = inspectClause(code, index) ?? inspectCall(code, index, closers);
    if (finding === null) continue;
    const [hazard, culprit] = finding;
    culprits.set(hazard, (culprits.get(hazard) ?? new Set<string>()).add(culprit));
  }
  return [...culprits].map(([hazard, names]) => reason(hazard, `It uses ${listNames(names)}. ${CONSEQUENCES[hazard]}`));
}

function bareWord(token: Token | undefined): string {
  return token?.kind === "word" ? token.text.toLowerCase() : (token?.syntax ?? "");
}

function inspectClause(code: readonly Token[], index: number): Finding | null {
  const token = code[index] as Token;
  if (token.kind === "variable") return ["session-state", `the variable ${token.text}`];
  switch (token.syntax) {
    case ":=":
      return ["side-effect", "an assignment"];
    case "into":
    case "procedure":
      return ["side-effect", token.syntax.toUpperCase()];
    case "sql_calc_found_rows":
      return ["session-state", "SQL_CALC_FOUND_ROWS"];
    case "lock":
      return ["locking-read", "LOCK IN SHARE MODE"];
    case "for": {
      const next = bareWord(code[index + 1]);
      if (next === "update" || next === "share") return ["locking-read", `FOR ${next.toUpperCase()}`];
      if (bareWord(code[index - 1]) !== "value") return null;
      const which = bareWord(code[index - 2]);
      if (which === "next") return ["side-effect", "NEXT VALUE FOR"];
      return which === "previous" ? ["session-state", "PREVIOUS VALUE FOR"] : null;
    }
    case ".": {
      // MariaDB's Oracle mode reads a sequence as if it were a column.
      const column = bareWord(code[index + 1]);
      if (column === "nextval") return ["side-effect", "NEXTVAL"];
      return column === "currval" ? ["session-state", "CURRVAL"] : null;
    }
  }
  // The reserved ones, such as CURRENT_DATE, need no parentheses.
  const hazard = FUNCTION_HAZARDS.get(token.syntax);
  return hazard === undefined ? null : [hazard, token.syntax.toUpperCase()];
}

function inspectCall(code: readonly Token[], index: number, closers: ReadonlyMap<number, number>): Finding | null {
  const token = code[index] as Token;
  if (code[index + 1]?.syntax !== "(") {
    return bareWord(token) === "current_role" ? ["session-state", "CURRENT_ROLE"] : null;
  }
  if (!isName(token)) return null;
  const before = code[index - 1]?.syntax;
  const unknown: Finding | null = lostOperatorBetween(token, code[index + 1])
    ? null
    : ["unknown-function", `${nameOf(token)}()`];
  if (before === ".") return unknown;

  const name = nameOf(token).toLowerCase();
  const closer = closers.get(index + 1) ?? code.length;
  const hazard = name === "unix_timestamp" && closer === index + 2 ? "time-dependent" : FUNCTION_HAZARDS.get(name);
  if (hazard !== undefined) return [hazard, `${name.toUpperCase()}()`];

  const isTypeOrAlias = before === "as";
  const isCommonTable = code[closer + 1]?.syntax === "as" && code[closer + 2]?.syntax === "(";
  return isHarmlessFunction(name) || isTypeOrAlias || isCommonTable || token.kind === "keyword" ? null : unknown;
}

function pairParentheses(code: readonly Token[]): Map<number, number> {
  const closers = new Map<number, number>();
  const open: number[] = [];
  for (const [index, { syntax }] of code.entries()) {
    if (syntax === "(") open.push(index);
    else if (syntax === ")") closers.set(open.pop() ?? -1, index);
  }
  return closers;
}
