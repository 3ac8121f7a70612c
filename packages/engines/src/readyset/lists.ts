import type { CacheKind } from "@cachedeck/core/caches/rule";
import { tokenize } from "@cachedeck/core/sql/lexer";
import { type Cell, toAmount, toBigInt } from "../wire/session.ts";
import type { Server } from "./server.ts";

/** A row of SHOW PROXIED QUERIES or SHOW CACHES. Columns are read by position, since their names changed in 1.26. */
export interface Listed {
  id: string;
  kind: CacheKind;
  /** With `?` for each parameter. A deep query's text is rewritten and can hold literals. */
  text: string;
  /** Runs sent to MySQL for a proxied query, runs served for a cache. */
  count: bigint;
  unsupported: string | null;
}

export interface Cache extends Listed {
  name: string;
  ttlMs: number;
  refreshMs: number;
  coalesceMs: number;
  /** The remaining properties, such as `always`. We never set any. */
  options: string[];
}

export const MAX_QUERIES = 5000;

export async function readProxied({ session, features }: Server, kind: CacheKind): Promise<Listed[]> {
  const rows = await session.queryArrays(
    `SHOW PROXIED ${kindWord(features.shallow, kind)}QUERIES LIMIT ${MAX_QUERIES}`,
  );
  return rows.map(([id, text, support, count]) => ({
    id: id ?? "",
    kind,
    text: withQuestionMarks(text ?? ""),
    count: toBigInt(count ?? "0"),
    unsupported: refusalIn(support ?? ""),
  }));
}

export async function readCaches({ session }: Server): Promise<Cache[]> {
  return (await session.queryArrays("SHOW CACHES")).map(parseCache);
}

export function kindWord(hasKinds: boolean, kind: CacheKind): string {
  if (!hasKinds) return "";
  return kind === "deep" ? "DEEP " : "SHALLOW ";
}

function parseCache([id, name, text, properties, count]: Cell[]): Cache {
  const parts = (properties ?? "").split(", ");
  const ms = (label: RegExp): number => toAmount(/\d+/.exec(parts.find((part) => label.test(part)) ?? "")?.[0]);
  return {
    id: id ?? "",
    kind: parts[0] === "shallow" ? "ttl" : "deep",
    text: withQuestionMarks(text ?? ""),
    count: toBigInt(count ?? "0"),
    unsupported: null,
    name: (name ?? "").replace(/^`(.*)`$/, "$1"),
    ttlMs: ms(/^ttl /),
    refreshMs: ms(/^refresh /),
    coalesceMs: ms(/^coalesce /),
    options: parts.filter((part) => !/^(shallow|deep|fallback allowed|(ttl|refresh|coalesce) \d+ ms)$/.test(part)),
  };
}

/** Lists show `$1`, which CREATE refuses. */
function withQuestionMarks(text: string): string {
  return tokenize(text)
    .map((token) => (token.kind === "placeholder" && token.text.startsWith("$") ? "?" : token.text))
    .join("");
}

/** The reason in a support status, or `null` for yes, cached and pending. MySQL's errors quote values, which are cut. */
export function refusalIn(support: string): string | null {
  const match = /^(?:unsupported|skipped|no)(?::\s*(.*))?$/s.exec(support);
  if (!match) return null;
  const reason = (match[1] ?? "Readyset gives no reason").replace(
    /^Server error: `ERROR \w+ \((\d+)\)/,
    "MySQL error $1",
  );
  return reason.replace(/['"].*/s, "…").replaceAll(/(?<![\w$]|^MySQL error )\d[\w.]*/g, "?");
}
