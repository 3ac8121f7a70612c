import { parseDuration } from "./duration.ts";

const MAX_TEXT_LENGTH = 80;
/** A space may stand for "+", which is what an unescaped plus becomes in a URL. */
const RELATIVE = /^now(?:\s*([-+ ])\s*(\S.*))?$/i;
const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(?:Z|([-+ ])(\d\d)(?::?(\d\d))?)?)?$/i;
const HELP = "Write now, now-15m, or ISO 8601 such as 2027-01-31T09:30:00Z.";

/** Epoch milliseconds for "now", "now-15m" or ISO 8601. A time without an offset is UTC. */
export function parseInstant(text: string, nowMs: number): number {
  if (text.length > MAX_TEXT_LENGTH) throw new Error(`That is too long for a time. ${HELP}`);
  const typed = text.trim();
  const relative = RELATIVE.exec(typed);
  if (relative) {
    const [, sign, offset] = relative;
    return offset === undefined ? nowMs : nowMs + (sign === "-" ? -1 : 1) * parseDuration(offset);
  }

  const [, date, time = "00:00", sign, hours = "00", minutes = "00"] = ISO.exec(typed) ?? [];
  const ms = Date.parse(`${date}T${time}${sign === "-" ? "-" : "+"}${hours}:${minutes}`);
  // Date.parse turns 30 February into 2 March.
  if (date === undefined || Number.isNaN(ms) || !new Date(date).toISOString().startsWith(date)) {
    throw new Error(`"${typed}" is not a time. ${HELP}`);
  }
  return ms;
}
