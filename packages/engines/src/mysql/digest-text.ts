import type { VariantText } from "@cachedeck/core/fleet/poll";
import { isCode, nameOf, tokenize } from "@cachedeck/core/sql/lexer";
import { scrubText } from "@cachedeck/core/sql/scrub";

const TOKEN_BYTES = 2;
const NAME_OVERHEAD_BYTES = 4;
/** Room for one more name of 64 characters, and for what this count misses, such as hints. */
const SLACK_BYTES = 96;
/** How MySQL 9 marks the execution of a prepared statement. In `EXECUTE name`, a quoted name follows instead. */
const EXECUTED = /^EXECUTE (?=[A-Z(])(?!IMMEDIATE\b)/;
const FOLDED_LIST = /\( ?\.\.\. ?\)|\(\?\)|\?, \.\.\.|\(_charset\)/g;

/**
 * A server stops recording at the first token that does not fit `maxDigestBytes`, and leaves no mark. So a text counts
 * as truncated when its tokens come so close to the limit that one more might not have fitted.
 */
export function readDigestText(
  printed: string,
  maxDigestBytes: number,
): Pick<VariantText, "text" | "truncated" | "prepared"> {
  const prepared = EXECUTED.test(printed);
  // MariaDB prints x'1F' as (unknown).
  const text = printed.replace(EXECUTED, "").replaceAll(" (unknown)", " ?");
  return {
    text: scrubText(text).trim(),
    truncated: storedBytes(text) + SLACK_BYTES > maxDigestBytes,
    prepared,
  };
}

function storedBytes(text: string): number {
  let bytes = 0;
  for (const token of tokenize(text.replaceAll(FOLDED_LIST, "?").replaceAll("/*+", ""))) {
    if (token.kind === "quoted") bytes += NAME_OVERHEAD_BYTES + Buffer.byteLength(nameOf(token));
    else if (isCode(token)) bytes += TOKEN_BYTES;
  }
  return bytes;
}
