import { DISK_FULL, DISK_FULL_STATE } from "@cachedeck/core/disk-full";

/** Control characters, line separators and direction overrides, any of which can rewrite what a terminal shows. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
const SHORT_ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

const FILE_PROBLEMS: Record<string, string> = { ENOENT: "does not exist", EACCES: "is not open to this user" };

export function escapeText(text: string): string {
  return text.replace(
    UNPRINTABLE,
    (character) => SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function escapeLines(text: string): string {
  return text.split("\n").map(escapeText).join("\n");
}

export function say(text: string): void {
  console.log(escapeLines(text));
}

export function warn(text: string): void {
  console.error(escapeLines(text));
}

/** The escapes are JSON's own, so the output parses to the same value. */
export function sayJson(value: unknown): void {
  say(JSON.stringify(value, null, 2));
}

export function describeError(error: unknown): string {
  if (error instanceof SuppressedError) return describeError(error.suppressed);
  if (error instanceof AggregateError) return error.errors.map(describeError).join("; ");
  if (!(error instanceof Error)) return String(error);
  const { code, path } = error as NodeJS.ErrnoException;
  if (code === "EISDIR") return "That is a folder, not a file.";
  if (code === DISK_FULL_STATE) return `${DISK_FULL.message} ${DISK_FULL.fix}`;
  if (code === "ENOSPC")
    return `The disk${path ? ` that holds ${path}` : ""} is full. Free some space, then try again.`;
  if (path && code && code in FILE_PROBLEMS) return `${path} ${FILE_PROBLEMS[code]}.`;
  return error.message;
}
