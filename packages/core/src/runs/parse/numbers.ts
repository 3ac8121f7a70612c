import { ProblemError } from "../../fleet/node.ts";

/** What locales put between groups of digits, apart from a comma or a dot. */
const SPACES = " \\u00a0\\u202f\\u2009";
const GROUP_MARKS = new RegExp(`[${SPACES}'’\\u066c]`, "g");

/** Matches a number in any locale's spelling, and never starts inside one. */
export const NUMBER = `(?<![\\d.,'’\\u066c])(?:[1-9]\\d{0,2}(?:[${SPACES}]\\d{3}){1,7}(?!\\d)(?:[.,]\\d{1,9})?|\\d{1,24}(?:[.,'’\\u066c]\\d{1,12}){0,8})`;

/** A piece of the tool's output, and where it starts. */
export interface Excerpt {
  source: string;
  index: number;
  text: string;
}

export function unreadable({ source, index }: Omit<Excerpt, "text">, message: string, fix: string): ProblemError {
  const line = source.slice(0, index).split(/\r\n|\r|\n/).length;
  return new ProblemError({ code: "unreadable-output", message: `Line ${line}: ${message}`, fix });
}

/** Groups of three, or India's groups of two before the last three, or China's of four. */
function wholeNumberOf(digits: string): number | null {
  const grouped = /^(?:\d+|[1-9]\d{0,2}([.,])(?:\d{3}\1)*\d{3}|[1-9]\d?(?:,\d\d)+,\d{3}|[1-9]\d{0,3}(?:,\d{4}){2,})$/;
  return grouped.test(digits) ? Number(digits.replace(/\D/g, "")) : null;
}

/** Events are counted in whole numbers, so "337.000" can only be thousands. */
export function readCount(excerpt: Excerpt): number {
  const count = wholeNumberOf(excerpt.text.replace(GROUP_MARKS, ""));
  if (count !== null) return count;
  throw unreadable(excerpt, `"${excerpt.text}" is not a whole count.`, "Give it as the tool printed it, in full.");
}

/** A number that may have a fraction. `decimalMark` settles "1,234", where the output has shown which it uses. */
export function readDecimal(excerpt: Excerpt, decimalMark?: string): number {
  const digits = excerpt.text.replace(GROUP_MARKS, "");
  const [, whole = "", mark = "", fraction = ""] = /^(.*)([.,])(\d+)$/.exec(digits) ?? [];
  if (mark === "" || whole.includes(mark)) return readCount(excerpt);
  if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(excerpt.text)) {
    if (decimalMark === undefined) {
      const readings = `${whole}${fraction} or ${whole} and a fraction`;
      throw unreadable(excerpt, `"${excerpt.text}" could be ${readings}.`, "Write it without a thousands separator.");
    }
    if (mark !== decimalMark) return readCount(excerpt);
  }
  return Number(`${readCount({ ...excerpt, text: whole })}.${fraction}`);
}

/** For figures that are printed without grouping, where a lone mark can only be the decimal one. */
export function readUngrouped(excerpt: Excerpt): number {
  return readDecimal(excerpt, /([.,])\d+$/.exec(excerpt.text)?.[1]);
}

export function sumOf(values: readonly (number | null)[]): number | null {
  return values.reduce((sum, value) => (sum === null || value === null ? null : sum + value), values.length ? 0 : null);
}
