import { wordSet } from "./keywords.ts";
import { isName, nameOf, type Token } from "./lexer.ts";

export interface TableReference {
  schema: Token | null;
  name: Token;
  /** Inside a SELECT, as opposed to being the target of a write. */
  selected: boolean;
}

/** What is known about one level of parentheses. */
interface Level {
  /** FROM starts a table list here, which it does not in `EXTRACT(DAY FROM x)`. */
  query: boolean;
  tableList: boolean;
  selected: boolean;
}

const ENDS_TABLE_LIST = wordSet(`
  where group having order limit union except intersect window set values procedure with dual duplicate
`);

/** Every place where the code names a table. A common table expression counts as one where it is used. */
export function findTables(code: readonly Token[]): TableReference[] {
  const references: TableReference[] = [];
  const outer: Level[] = [];
  let level: Level = { query: false, tableList: false, selected: false };
  let expected = false;

  for (let index = 0; index < code.length; index++) {
    const token = code[index] as Token;
    const next = code[index + 1];
    const { syntax } = token;
    if (expected && (isName(token) || token.text === "?") && syntax !== "lateral") {
      expected = false;
      const qualified = code[index + 2];
      if (next?.syntax === "." && qualified !== undefined) {
        references.push({ schema: token, name: qualified, selected: level.selected });
        index += 2;
      } else if (!level.tableList || next?.syntax !== "(") {
        references.push({ schema: null, name: token, selected: level.selected });
      }
    } else if (syntax === "") {
      expected = index === 0 && token.text.toLowerCase() === "truncate";
    } else if (syntax === "(") {
      outer.push(level);
      level = { query: false, tableList: expected, selected: level.selected };
    } else if (syntax === ")" || syntax === ";") {
      level = outer.pop() ?? { query: false, tableList: false, selected: false };
      expected = false;
    } else if (code[index - 1]?.syntax === "for") {
      // In an index hint, FOR JOIN and FOR ORDER BY leave the list open.
      if (syntax === "update") level.tableList = false;
    } else if (syntax === "select" || syntax === "delete") {
      level = { query: true, tableList: false, selected: syntax === "select" };
      expected = false;
    } else if ((syntax === "from" && level.query) || (syntax === "update" && code[index - 1]?.syntax !== "key")) {
      level.tableList = expected = true;
    } else if (syntax === "," || syntax === "join" || syntax === "straight_join") {
      expected = level.tableList;
    } else if (syntax === "using") {
      expected = level.tableList && next?.syntax !== "(";
    } else if (syntax === "table" || syntax === "insert" || syntax === "replace") {
      expected = next?.syntax !== "(";
    } else if (ENDS_TABLE_LIST.has(syntax)) {
      level.tableList = expected = false;
    }
  }
  return references;
}

/** ProxySQL takes a name in double quotes, as ANSI_QUOTES allows, for a string. It could be any table. */
export function isHiddenTable(qualified: string): boolean {
  return qualified.endsWith(".?");
}

/** `schema.table` in lower case, so that two spellings of a table always compare equal. */
export function qualifiedName({ schema, name }: TableReference, defaultSchema: string | null): string {
  return `${schema === null ? (defaultSchema ?? "") : nameOf(schema)}.${nameOf(name)}`.toLowerCase();
}
