import { type NodeTarget, ProblemError } from "@cachedeck/core/fleet/node";
import { formatAddress, StatementError } from "../wire/failures.ts";
import type { Row, Session } from "../wire/session.ts";

/** What stays the same for as long as a server process runs, and so for the life of a connection. */
export interface Server {
  product: "MySQL" | "MariaDB";
  version: string;
  /** On the server's clock, and exact: it tells one run of the server from another. */
  startedAtS: number;
  startedAtMs: number;
  port: number;
  performanceSchema: boolean;
  maxDigestBytes: number;
  hasCpuTime: boolean;
  hasHistograms: boolean;
  hasQueryCache: boolean;
  /** Executions of binary prepared statements appear in the digest table. */
  digestsPrepared: boolean;
  replicaStatusSql: string;
}

/** Access denied to a schema, table, column or privilege, or by a server option such as read_only. */
const DENIED = new Set([1044, 1142, 1143, 1227, 1290]);
/** ProxySQL answers this itself, but on its client port only in exactly this spelling. */
const NAMES_ITS_ENGINE = "select @@version_comment limit 1";

/** The statement's rows, or `null` when the account lacks the grant for it. */
export async function queryIfGranted(session: Session, sql: string): Promise<Row[] | null> {
  try {
    return await session.query(sql);
  } catch (error) {
    if (error instanceof StatementError && DENIED.has(error.errno)) return null;
    throw error;
  }
}

export function missingGrant(target: NodeTarget): ProblemError {
  return new ProblemError({
    code: "missing-grant",
    message: `"${target.user}" may not read performance_schema on ${formatAddress(target)}.`,
    fix: "Run GRANT SELECT ON performance_schema.* for that account.",
  });
}

/** Proves that this is MySQL or MariaDB itself, and that its statistics can be read. */
export async function identifyServer(session: Session, target: NodeTarget): Promise<Server> {
  await refuseProxies(session, target);
  const [settings] = await session.query(`
    SELECT @@version AS version, @@port AS port, @@performance_schema AS enabled,
      LEAST(@@max_digest_length, @@performance_schema_max_digest_length) AS digest_bytes`);
  const fullVersion = settings?.version ?? "";
  const [version, major = "", minor = "", patch = ""] = /^(\d+)\.(\d+)\.(\d+)/.exec(fullVersion) ?? [];
  if (settings === undefined || version === undefined) throw wrongEngine(target, "an unknown server");
  const release = Number(major) * 10_000 + Number(minor) * 100 + Number(patch);
  const mariadb = fullVersion.includes("MariaDB");
  const performanceSchema = settings.enabled === "1";

  if (!performanceSchema && !mariadb) {
    throw new ProblemError({
      code: "performance-schema-off",
      message: `performance_schema is off on ${formatAddress(target)}, so it keeps no figures by query.`,
      fix: "Set performance_schema=ON in its configuration or parameter group, and restart it.",
    });
  }
  const probe = "SELECT DIGEST FROM events_statements_summary_by_digest LIMIT 1";
  if (performanceSchema && (await queryIfGranted(session, probe)) === null) throw missingGrant(target);

  const [clock] = await session.query(`
    SELECT UNIX_TIMESTAMP() AS now_s, VARIABLE_VALUE AS uptime_s
    FROM ${mariadb ? "information_schema" : "performance_schema"}.global_status WHERE VARIABLE_NAME = 'Uptime'`);
  const uptimeS = Number(clock?.uptime_s);
  if (Number.isNaN(uptimeS)) throw wrongEngine(target, "an unknown server");

  return {
    product: mariadb ? "MariaDB" : "MySQL",
    version,
    startedAtS: Number(clock?.now_s) - uptimeS,
    startedAtMs: Date.now() - uptimeS * 1000,
    port: Number(settings.port),
    performanceSchema,
    maxDigestBytes: Number(settings.digest_bytes),
    hasCpuTime: !mariadb && release >= 80_028,
    hasHistograms: !mariadb && release >= 80_000,
    hasQueryCache: mariadb || release < 80_000,
    digestsPrepared: !mariadb && release >= 90_600,
    replicaStatusSql: release >= (mariadb ? 100_501 : 80_022) ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS",
  };
}

/** Both proxies pass most statements on, so through them one backend's figures would be mixed with another's. */
async function refuseProxies(session: Session, target: NodeTarget): Promise<void> {
  const [[comment] = []] = await session.queryArrays(NAMES_ITS_ENGINE);
  if (comment?.includes("ProxySQL")) throw wrongEngine(target, "ProxySQL");
  try {
    await session.queryArrays("SHOW READYSET VERSION");
  } catch (error) {
    if (error instanceof StatementError) return;
    throw error;
  }
  throw wrongEngine(target, "Readyset");
}

function wrongEngine(target: NodeTarget, found: string): ProblemError {
  return new ProblemError({
    code: "wrong-engine",
    message: `${formatAddress(target)} is ${found}, not MySQL or MariaDB.`,
    fix: "Give the database server's own address, or add this node as the engine that it is.",
  });
}
