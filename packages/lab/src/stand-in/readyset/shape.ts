import { createHash } from "node:crypto";

/** A SELECT as Readyset sees it. */
export interface Shape {
  /** Like Readyset's in form and in what it depends on, but not the same number. */
  id: string;
  /** As listed, with `$1` for each value. */
  text: string;
  /** With `?` for each value, for MySQL to check. A `$1` that the client wrote stays, and MySQL refuses it. */
  template: string;
  /** With its values, as the key of an entry. */
  key: string;
}

const TOKEN =
  /\/\*!\d*|\/\*.*?\*\/|\*\/|(?:--\s|#)[^\n]*|`(?:[^`]|``)*`|[xb]?'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.|"")*"|(?<![\w`])\d*\.?\d+(?:e[+-]?\d+)?(?![\w$])|[\w$@\u0080-\uffff]+|->>?|<=>|[<>!]=|<>|\|\||\S/gis;
const IGNORED = /^(\/\*|\*\/|--\s|#|;)/;
const VALUE = /^(?:[xb]?'|"|(?:\d*\.?\d+(?:e[+-]?\d+)?|0x[\da-f]+|true|false|null|\?|\$\d+)$)/i;

const KEYWORDS = new Set(
  `ALL AND AS ASC BETWEEN BY CASE CROSS DESC DISTINCT ELSE END ESCAPE EXISTS FOR FORCE FROM GROUP HAVING IN INDEX INNER INTERVAL
   IS JOIN LEFT LIKE LIMIT NOT NULL OFFSET ON OR ORDER OUTER OVER PARTITION RIGHT SELECT SHARE THEN UNION UPDATE WHEN
   WHERE WITH`.split(/\s+/),
);

/** `null` for anything but a SELECT. */
export function shapeOf(sql: string, schema: string | null): Shape | null {
  if (!/^(?:\s|\(|\/\*.*?\*\/)*(?:SELECT|WITH)\b/is.test(sql)) return null;
  const tokens = (sql.match(TOKEN) ?? []).filter((token) => !IGNORED.test(token)).map(respell);
  if (tokens.join("").includes("...")) return null;
  const collapsed = collapseLists(tokens);
  let count = 0;
  const text = print(collapsed, () => `$${++count}`);
  const hash = createHash("sha256").update(`${schema}\0${text}`).digest().readBigUInt64BE();
  const template = print(collapsed, (value) => (value.startsWith("$") ? value : "?"));
  return { id: `q_${hash.toString(16)}`, text, template, key: tokens.join(" ") };
}

function respell(token: string, index: number, tokens: string[]): string {
  if (token === "!=") return "<>";
  return KEYWORDS.has(token.toUpperCase()) && tokens[index - 1] !== "." ? token.toUpperCase() : token;
}

/** Keeps the first value of each `IN` list that holds nothing but values. */
function collapseLists(tokens: string[]): string[] {
  const kept: string[] = [];
  for (let at = 0; at < tokens.length; at++) {
    kept.push(tokens[at] as string);
    if (tokens[at - 2] !== "IN" || tokens[at - 1] !== "(") continue;
    const end = tokens.indexOf(")", at);
    if (end > at && tokens.slice(at, end).every((token) => token === "," || VALUE.test(token))) at = end - 1;
  }
  return kept;
}

function print(tokens: string[], placeholder: (value: string) => string): string {
  const isOperand = (token = ""): boolean => !KEYWORDS.has(token) && /[\w`'")?\u0080-\uffff]$/.test(token);
  return tokens
    .map((token, index) => {
      const previous = tokens[index - 1] ?? "(";
      const isCall = token === "(" && /^\w+$/.test(previous) && !KEYWORDS.has(previous);
      const followsSign = previous === "-" && !isOperand(tokens[index - 2]);
      const joined = isCall || followsSign || /^[(.]$/.test(previous) || /^[),.]$/.test(token);
      const isValue = VALUE.test(token) && !/^(IS|NOT|ESCAPE|DATE)$/i.test(previous);
      return `${joined ? "" : " "}${isValue ? placeholder(token) : token}`;
    })
    .join("");
}
