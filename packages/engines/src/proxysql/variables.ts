import type { Problem } from "@cachedeck/core/fleet/node";
import type { Session } from "../wire/session.ts";
import { untilLoad } from "./until-load.ts";

export const SIZE_LIMIT = "mysql-threshold_resultset_size";
export const STORE_WARNINGS = "mysql-query_cache_handle_warnings";

/** Named one by one, because the same table holds passwords in clear. */
const NAMES = [
  "admin-read_only",
  "admin-cluster_username",
  "admin-stats_mysql_query_digest_to_disk",
  "mysql-interfaces",
  "mysql-query_cache_size_MB",
  "mysql-query_cache_soft_ttl_pct",
  "mysql-query_digests",
  "mysql-query_digests_max_digest_length",
  "mysql-query_digests_replace_null",
  "mysql-query_processor_regex",
  SIZE_LIMIT,
  STORE_WARNINGS,
] as const;

export type Variables = Partial<Record<(typeof NAMES)[number], string>>;

export const DEFAULT_MAX_DIGEST_BYTES = 2048;

export const readVariables = untilLoad(["admin_variables", "mysql_variables"], selectVariables, {
  reuse: withReadOnly,
});

async function selectVariables(session: Session): Promise<Variables> {
  const rows = await session.queryArrays(
    `SELECT variable_name,variable_value FROM runtime_global_variables WHERE variable_name IN ('${NAMES.join("','")}')`,
  );
  return Object.fromEntries(rows);
}

/** PROXYSQL READONLY changes this one without a load. */
async function withReadOnly(variables: Variables, session: Session): Promise<Variables> {
  const [[readOnly] = []] = await session.queryArrays("SELECT @@global.read_only");
  return { ...variables, "admin-read_only": String(readOnly === "1") };
}

export function maxDigestBytes(variables: Variables): number {
  return Number(variables["mysql-query_digests_max_digest_length"] ?? DEFAULT_MAX_DIGEST_BYTES);
}

export function digestHazard(variables: Variables): Problem | null {
  if (variables["mysql-query_digests"] !== "false") return null;
  return {
    code: "digests-off",
    message: "Query digests are off, so this proxy counts no queries and its rules ignore their digest condition.",
    fix: "Run SET mysql-query_digests='true' and then LOAD MYSQL VARIABLES TO RUNTIME on its admin port.",
  };
}

export function readOnlyBlock(variables: Variables): Problem | null {
  if (variables["admin-read_only"] !== "true") return null;
  return {
    code: "read-only",
    message: "This proxy's admin interface is read-only.",
    fix: "Run PROXYSQL READWRITE on its admin port.",
  };
}
