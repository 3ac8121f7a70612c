import type { EngineName, NodeProfile, Problem, Route } from "@cachedeck/core/fleet/node";
import type { Cell, Session } from "../wire/session.ts";
import { readMembers } from "./cluster.ts";
import { TRAITS } from "./rules/refusals.ts";
import { describeSettings } from "./settings.ts";
import { untilLoad } from "./until-load.ts";
import { digestHazard, readOnlyBlock, type Variables } from "./variables.ts";

type ProfileDetails = Omit<NodeProfile, "version" | "startedAtMs">;

const PROXYSQL_CLIENT_PORT = 6033;

export const STATS_ACCOUNT: Problem = {
  code: "stats-account",
  message: "This is a statistics account, which can neither read nor write the proxy's rules and settings.",
  fix: "Use an account from admin-admin_credentials, or make the cluster observe-only.",
};

const COMMON = { product: "ProxySQL", traits: TRAITS, replication: null };

/** A server is shunned without any load. */
const SERVER_STATUS_MAX_AGE_MS = 30_000;

const readTopology = untilLoad(["mysql_servers", "mysql_users"], selectTopology, {
  maxAgeMs: SERVER_STATUS_MAX_AGE_MS,
});

async function selectTopology(session: Session): Promise<{ servers: Cell[][]; fastForwarded: Cell[][] }> {
  const servers = await session.queryArrays(
    `SELECT hostgroup_id,hostname,port,status,comment,
     CASE WHEN hostgroup_id IN (SELECT writer_hostgroup FROM runtime_mysql_replication_hostgroups) THEN 'writers'
     WHEN hostgroup_id IN (SELECT reader_hostgroup FROM runtime_mysql_replication_hostgroups) THEN 'readers' END
     FROM runtime_mysql_servers ORDER BY hostgroup_id,hostname,port`,
  );
  const fastForwarded = await session.queryArrays(
    "SELECT username FROM runtime_mysql_users WHERE frontend=1 AND fast_forward=1 ORDER BY username",
  );
  return { servers, fastForwarded };
}

export async function readAdminProfile(session: Session, variables: Variables): Promise<ProfileDetails> {
  const { servers, fastForwarded } = await readTopology(session);
  return {
    ...COMMON,
    clientPorts: [...(variables["mysql-interfaces"] ?? "").matchAll(/:(\d+)(?:;|$)/g)].map(([, port]) => Number(port)),
    writeBlock: readOnlyBlock(variables),
    hazard: digestHazard(variables),
    limits: describeLimits(fastForwarded, variables),
    routes: toRoutes(servers),
    peers: await readMembers(session, variables),
    settings: describeSettings(variables),
    flushable: true,
  };
}

export async function readStatsProfile(session: Session): Promise<ProfileDetails> {
  const servers = await session.queryArrays(
    "SELECT hostgroup,srv_host,srv_port,status FROM stats_mysql_connection_pool ORDER BY hostgroup,srv_host,srv_port",
  );
  return {
    ...COMMON,
    clientPorts: [],
    writeBlock: STATS_ACCOUNT,
    hazard: null,
    limits: [{ ...STATS_ACCOUNT, fix: "Use an account from admin-admin_credentials to see its caches." }],
    routes: toRoutes(servers),
    peers: [],
    settings: [],
    flushable: false,
  };
}

function toRoutes(servers: Cell[][]): Route[] {
  return [...Map.groupBy(servers, ([hostgroup]) => hostgroup ?? "")].map(([id, rows]) => ({
    id,
    label: rows[0]?.[5] ? `Hostgroup ${id} (${rows[0][5]})` : `Hostgroup ${id}`,
    servers: rows.map(([, host, port, status, comment]) => ({
      host: host ?? "",
      port: Number(port),
      status: status ?? "",
      engine: guessEngine(Number(port), comment ?? ""),
    })),
  }));
}

/** Readyset's own scheduler knows its nodes by that word in the comment. */
function guessEngine(port: number, comment: string): EngineName {
  if (/readyset/i.test(comment)) return "readyset";
  return port === PROXYSQL_CLIENT_PORT || /proxysql/i.test(comment) ? "proxysql" : "mysql";
}

function describeLimits(fastForwarded: Cell[][], variables: Variables): Problem[] {
  const limits: Problem[] = [];
  if (fastForwarded.length > 0) {
    limits.push({
      code: "fast-forward",
      message: `The proxy neither counts nor caches the queries of ${fastForwarded.join(", ")}.`,
      fix: "Set fast_forward=0 for them in mysql_users.",
    });
  }
  if (Number(variables["admin-stats_mysql_query_digest_to_disk"]) > 0) {
    limits.push({
      code: "digests-emptied",
      message: "The proxy empties its query statistics on a timer, which loses the calls since the last poll.",
      fix: "Set admin-stats_mysql_query_digest_to_disk to 0.",
    });
  }
  return limits;
}
