import { type NodeSetting, ProblemError } from "@cachedeck/core/fleet/node";
import type { Session } from "../wire/session.ts";
import { queryIfGranted, type Server } from "./server.ts";

export interface QueryCache {
  mode: string;
  sizeBytes: number;
  on: boolean;
}

const MODES = ["OFF", "ON", "DEMAND"];
const MIB = 2 ** 20;
const MAX_SIZE_MIB = 4096;

/** `null` on a server that has none. */
export async function readQueryCache(session: Session, server: Server): Promise<QueryCache | null> {
  if (!server.hasQueryCache) return null;
  const [[mode, size] = []] = await session.queryArrays("SELECT @@global.query_cache_type, @@global.query_cache_size");
  return { mode: mode ?? "OFF", sizeBytes: Number(size), on: mode !== "OFF" && Number(size) > 0 };
}

export function queryCacheSettings({ mode, sizeBytes }: QueryCache): NodeSetting[] {
  return [
    {
      name: "query_cache_type",
      label: "Query cache mode",
      help: "DEMAND caches only SELECT SQL_CACHE. OFF applies at once, the others to new connections. Lasts until a restart.",
      value: mode,
      input: { type: "choice", choices: MODES },
    },
    {
      name: "query_cache_size",
      label: "Query cache size",
      help: "For the whole server. Changing it empties the cache. Lasts until a restart.",
      value: String(Math.round(sizeBytes / MIB)),
      input: { type: "number", unit: "MiB", min: 0, max: MAX_SIZE_MIB },
    },
  ];
}

export async function changeQueryCache(session: Session, name: string, value: string): Promise<string[]> {
  const sql = settingStatement(name, value);
  await runPrivileged(session, sql, "SUPER");
  // A size that the server cannot allocate is only a warning.
  const [[, , warning] = []] = await session.queryArrays("SHOW WARNINGS");
  if (warning) throw new ProblemError({ code: "setting-refused", message: warning, fix: "Choose another value." });
  return [sql];
}

/** FLUSH QUERY CACHE only defragments it. */
export async function resetQueryCache(session: Session): Promise<string[]> {
  const sql = "RESET QUERY CACHE";
  await runPrivileged(session, sql, "RELOAD");
  return [sql];
}

function settingStatement(name: string, value: string): string {
  if (name === "query_cache_type" && MODES.includes(value)) return `SET GLOBAL query_cache_type = ${value}`;
  if (name === "query_cache_size" && /^\d+$/.test(value) && Number(value) <= MAX_SIZE_MIB) {
    return `SET GLOBAL query_cache_size = ${Number(value) * MIB}`;
  }
  throw new ProblemError({
    code: "invalid-setting",
    message: "This node has no such setting or value.",
    fix: `Set query_cache_type to ${MODES.join(", ")}, or query_cache_size to whole MiB from 0 to ${MAX_SIZE_MIB}.`,
  });
}

async function runPrivileged(session: Session, sql: string, privilege: string): Promise<void> {
  if ((await queryIfGranted(session, sql)) !== null) return;
  throw new ProblemError({
    code: "missing-grant",
    message: `The monitoring account may not run ${sql}.`,
    fix: `Grant it ${privilege} ON *.*, or run the statement yourself.`,
  });
}
