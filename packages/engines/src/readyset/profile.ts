import type { NodeProfile, NodeTarget, Problem } from "@cachedeck/core/fleet/node";
import { traitsOf } from "./refusals.ts";
import { readStatus, rowsOrNull, type Server, type Status } from "./server.ts";

const MAX_TABLES_NAMED = 5;

export async function readProfile(server: Server, target: NodeTarget, connectedAtMs: number): Promise<NodeProfile> {
  const status = await readStatus(server.session);
  const limits = await readLimits(server, status);
  return {
    product: "Readyset",
    version: server.version,
    startedAtMs: status.startedAtMs ?? connectedAtMs,
    clientPorts: [target.port],
    traits: traitsOf(server.features, status),
    writeBlock: null,
    hazard: null,
    limits,
    hidesCalls: limits.some(({ code }) => code === "old-release" || code === "query-log-mode"),
    // Readyset does not name its MySQL server over SQL.
    routes: [],
    peers: [],
    settings: [],
    flushable: server.features.modern,
    replication: status.replicates ? await readReplication(server, status) : null,
    accounts: await readAccounts(server, target.user),
  };
}

async function readAccounts({ session }: Server, ownUser: string): Promise<string[] | undefined> {
  const rows = await rowsOrNull(session, "SHOW CONNECTIONS");
  const users = rows?.flatMap(([, user]) => user ?? []) ?? [];
  // Older releases list addresses only.
  if (users.length === 0) return undefined;
  const own = users.indexOf(ownUser);
  return [...new Set(users.filter((_, index) => index !== own))].sort();
}

async function readReplication({ session }: Server, { values }: Status): Promise<NodeProfile["replication"]> {
  // An error can quote the row that failed.
  const error = values["Last replicator error"]?.replace(/['"].*/s, "…");
  if (values["Replication Status"] === "Stopped") {
    return { state: "stopped", detail: error ?? "Replication is stopped, so deep caches serve old data." };
  }
  if (values["Database Connection"] === "Unreachable") return { state: "stopped", detail: "MySQL is unreachable." };
  if (!Object.values(values).some((value) => /^(Snapshot )?In Progress$/.test(value ?? ""))) {
    const offset = values["Minimum Replication Offset"];
    return { state: "running", detail: error ?? (offset ? `At ${offset}.` : "Following the binlog.") };
  }
  const tables = (await rowsOrNull(session, "SHOW READYSET TABLES")) ?? [];
  const copying = tables.filter(([, state]) => state === "Snapshotting");
  const progress = copying.slice(0, MAX_TABLES_NAMED).map(([table, , share]) => ` ${table} ${share ?? ""}`.trimEnd());
  return {
    state: "snapshotting",
    detail: `${tables.length - copying.length} of ${tables.length} tables copied.${progress.join(",")}`,
  };
}

async function readLimits(server: Server, { values, replicates }: Status): Promise<Problem[]> {
  const limits: Problem[] = [];
  if (values["Database Connection"] === "Unreachable") {
    const message = "The node cannot reach MySQL, so only cached results are served.";
    limits.push({ code: "upstream-down", message, fix: "Check MySQL and the node's --upstream-db-url." });
  }
  if (values.Status === "Maintenance Mode") {
    const message =
      "The node is in maintenance mode. It still serves, but a scheduler takes it out of ProxySQL's routes.";
    limits.push({ code: "maintenance", message, fix: "Run ALTER READYSET EXIT MAINTENANCE MODE." });
  }
  if (replicates) {
    const message = "Readyset does not count the misses of each deep cache, so those hit ratios are not exact.";
    limits.push({ code: "deep-hit-ratio", message, fix: "Use a TTL cache where the ratio matters." });
  }
  if (!server.features.modern) {
    const message = "This release does not time queries, and counts uncached ones only in its verbose log mode.";
    limits.push({ code: "old-release", message, fix: "Upgrade to 1.25 or later, or use --query-log-mode verbose." });
  } else if (await hidesQueryCounts(server)) {
    const message = "The node's query log mode hides the calls and times of uncached queries.";
    limits.push({ code: "query-log-mode", message, fix: "Start it with the default --query-log-mode." });
  }
  return limits;
}

/** A query is listed once it has run, so a list in which nothing has a count means that nothing is counted. */
async function hidesQueryCounts({ session }: Server): Promise<boolean> {
  const counted = await rowsOrNull(session, "SELECT query_id FROM readyset.upstream_query_stats LIMIT 1");
  return counted?.length === 0 && (await session.queryArrays("SHOW PROXIED QUERIES LIMIT 1")).length > 0;
}
