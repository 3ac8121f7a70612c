import { type Part, shapeOf } from "./shape.ts";
import { CONFUSED_WORDS, SYNONYMS } from "./spelling.ts";

interface Candidate {
  queryId: number;
  /** Schema and shape, blind to everything that a backend may have lost. */
  key: string;
  /** The shape as the proxy spelled it. */
  spelling: string;
}

const END = "\0";
/** A proxy's text also ends early where it was garbled. So short a beginning would claim other queries' digests. */
const MIN_CUT_LENGTH = 1000;

/**
 * Finds the query that a backend's digest belongs to. An answer holds for the queries added so far: a later `add` can
 * turn `null` into a match and, for a truncated digest, a match into "ambiguous".
 */
export class QueryMatcher {
  readonly #byKey = new Map<string, Candidate[]>();
  readonly #keys: string[] = [];
  #sorted = true;
  /** Queries of which the proxy kept only the beginning. */
  readonly #cut: Candidate[] = [];

  /** Adds a proxy's text for a query. */
  add(queryId: number, schema: string | null, text: string, truncated: boolean): void {
    const cut = truncated && text.length >= MIN_CUT_LENGTH;
    const parts = cut ? stablePrefix(shapeOf(text).slice(0, -1)) : shapeOf(text);
    const candidate = { queryId, key: keyOf(schema, parts), spelling: parts.map((part) => part.text).join(END) };
    const known = this.#byKey.get(candidate.key);
    if (known?.some((other) => other.queryId === queryId && other.spelling === candidate.spelling)) return;
    if (cut) this.#cut.push(candidate);
    if (known) known.push(candidate);
    else {
      this.#byKey.set(candidate.key, [candidate]);
      this.#keys.push(candidate.key);
      this.#sorted = false;
    }
  }

  /** Looks up a backend's text. "ambiguous" means that its figures may belong to several queries. */
  match(schema: string | null, text: string, truncated: boolean): number | "ambiguous" | null {
    const parts = truncated ? stablePrefix(shapeOf(text)) : shapeOf(text);
    if (parts.length === 0) return null;
    let found: number | null = null;
    for (const candidate of this.#candidates(keyOf(schema, parts), truncated)) {
      if (candidate.queryId === found || !agreesOnNames(candidate, parts)) continue;
      if (found !== null) return "ambiguous";
      found = candidate.queryId;
    }
    return found;
  }

  *#candidates(key: string, truncated: boolean): Generator<Candidate> {
    for (const known of truncated ? this.#keysStartingWith(key) : [key]) yield* this.#byKey.get(known) ?? [];
    yield* this.#cut.filter((cut) => cut.key.length < key.length && key.startsWith(cut.key));
  }

  *#keysStartingWith(prefix: string): Generator<string> {
    if (!this.#sorted) this.#keys.sort();
    this.#sorted = true;
    let low = 0;
    let high = this.#keys.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#keys[middle] as string) < prefix) low = middle + 1;
      else high = middle;
    }
    for (let key = this.#keys[low]; key?.startsWith(prefix); key = this.#keys[++low]) yield key;
  }
}

/** Near a cut, lists, signs and optional words read differently than in the whole text. A name does not. */
function stablePrefix(parts: Part[]): Part[] {
  return parts.slice(0, parts.findLastIndex((part) => part.form !== "syntax") + 1);
}

function keyOf(schema: string | null, parts: readonly Part[]): string {
  const texts = parts.map(({ text, form }) => {
    if (form === "syntax") return text;
    const lower = text.toLowerCase();
    return CONFUSED_WORDS.get(lower) ?? SYNONYMS.get(lower) ?? maskNumbers(lower);
  });
  return `${schema ?? ""}${END}${texts.join(END)}${END}`;
}

/** ProxySQL prints `report 2024` as `report ?`. */
function maskNumbers(name: string): string {
  return /\W/.test(name) ? name.replaceAll(/\b\d+\b/g, "?") : name;
}

function agreesOnNames(candidate: Candidate, parts: readonly Part[]): boolean {
  return candidate.spelling.split(END).every((spelled, index) => {
    const part = parts[index];
    return part?.form !== "quoted" || part.text === spelled || maskNumbers(part.text) === spelled;
  });
}
