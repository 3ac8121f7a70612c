import { isExecutableOpener, type Token, tokenize } from "./lexer.ts";

/** ProxySQL also replaces a number that stands alone inside backticks, as in `report ?`. */
const NUMBER_IN_NAME = /^[^?]*[^\w?]\?(?:[^\w?][^?]*)?`$/;
/** What comes before the sizes in a cast, which Readyset needs back unchanged. */
const TYPE_SIZE = /\bAS (?:DECIMAL|CHAR|BINARY|DATETIME|TIME)\((?:\d+,)?$/;

/**
 * A quote inside backticks puts ProxySQL's scanner out of step: from there on it hides the code and prints the
 * strings. All that shows is a `?` inside the name.
 */
function isGarbled(token: Token): boolean {
  return token.kind === "quoted" && token.text.includes("?") && (token.unclosed || !NUMBER_IN_NAME.test(token.text));
}

/** The tokens of `text`, up to the point where they can no longer be told from an application's data. */
export function trustedTokens(text: string): Token[] {
  const tokens = tokenize(text);
  const index = tokens.findIndex(isGarbled);
  const garbled = tokens[index];
  if (garbled === undefined) return tokens;
  const kept = garbled.text.slice(0, garbled.text.indexOf("?") + 1);
  return [...tokens.slice(0, index), { ...garbled, text: kept, unclosed: true }];
}

/** Removes strings, numbers and comments from an engine's text. Text that holds none comes back unchanged. */
export function scrubText(text: string): string {
  let scrubbed = "";
  for (const token of trustedTokens(text)) {
    const isData = token.kind === "number" && !TYPE_SIZE.test(text.slice(Math.max(0, token.start - 20), token.start));
    if (token.kind === "string" || isData) scrubbed += "?";
    else if (token.kind === "comment" && token.text !== "*/" && !isExecutableOpener(token)) scrubbed += " ";
    else scrubbed += token.text;
  }
  return scrubbed;
}
