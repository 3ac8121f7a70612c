import type { CacheKind } from "@cachedeck/core/caches/rule";
import { kindWord, type Listed } from "./lists.ts";
import { quoteName, rowsOrNull, type Server } from "./server.ts";

export interface Explained {
  id: string;
  /** `yes`, `cached`, `pending` or `no: reason`. */
  support: string;
}

const SYSTEM_SCHEMAS = new Set(["information_schema", "performance_schema", "mysql", "sys", "readyset"]);
const MAX_SCHEMAS = 100;

/** Works out what no list shows: a query's id depends on the default schema, so trying each one finds it. */
export class Identifier {
  readonly #server: Server;
  /** The most recent match first. */
  #schemas: string[];
  #current: string | null;
  /** Statements sent so far, for callers that keep to a budget. */
  sent = 0;

  constructor(server: Server, schema: string | null) {
    this.#server = server;
    this.#schemas = schema === null ? [] : [schema];
    this.#current = schema;
  }

  /** Makes `schema` the session's default. Returns false if the node refuses. */
  async use(schema: string): Promise<boolean> {
    if (schema === this.#current) return true;
    this.sent++;
    if (!(await rowsOrNull(this.#server.session, `USE ${quoteName(schema)}`))) return false;
    this.#current = schema;
    return true;
  }

  /** Under the current schema. `null` if the node cannot parse the text. */
  async explain(kind: CacheKind, text: string): Promise<Explained | null> {
    this.sent++;
    const { session, features } = this.#server;
    const rows = await rowsOrNull(session, `EXPLAIN CREATE ${kindWord(features.shallow, kind)}CACHE FROM ${text}`);
    const [id, , support] = rows?.[0] ?? [];
    return id && support ? { id, support } : null;
  }

  /** The spellings that a deep cache could be made from. Some queries get another id with values than with `?`. */
  async explainDeep(text: string): Promise<(Explained & { text: string })[]> {
    const found = [];
    const withValues = text.replaceAll(/`[^`]*`|\?/g, (match) => (match === "?" ? "1" : match));
    for (const spelling of new Set([text, withValues])) {
      const explained = await this.explain("deep", spelling);
      if (explained) found.push({ ...explained, text: spelling });
    }
    return found;
  }

  /** Leaves the schema found as the current one. */
  async findSchema(query: Listed): Promise<string | null> {
    const known = this.#schemas;
    const found = await this.#search(query, known);
    if (found !== null) return found;
    this.sent++;
    const listed = (await rowsOrNull(this.#server.session, "SHOW DATABASES")) ?? [];
    const fresh = listed.flatMap(([name]) =>
      name && !SYSTEM_SCHEMAS.has(name) && !known.includes(name) ? [name] : [],
    );
    this.#schemas = [...known, ...fresh].slice(0, MAX_SCHEMAS);
    return this.#search(query, this.#schemas.slice(known.length));
  }

  async #search({ id, kind, text }: Listed, schemas: string[]): Promise<string | null> {
    for (const schema of schemas) {
      if (!(await this.use(schema)) || (await this.explain(kind, text))?.id !== id) continue;
      this.#schemas = [schema, ...this.#schemas.filter((other) => other !== schema)];
      return schema;
    }
    return null;
  }
}
