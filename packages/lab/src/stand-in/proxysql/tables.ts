const flag = (name: string, fallback: 0 | 1): string =>
  `${name} INT CHECK (${name} IN (0,1)) NOT NULL DEFAULT ${fallback}`;
const columns = (type: string, names: string): string =>
  names
    .split(" ")
    .map((name) => `${name} ${type}`)
    .join(", ");

/** Each exists three times: in memory, under `runtime_`, and on disk. */
export const CONFIG_TABLES = {
  global_variables: "variable_name VARCHAR NOT NULL PRIMARY KEY, variable_value VARCHAR NOT NULL",
  mysql_query_rules: `rule_id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, ${flag("active", 0)},
    username VARCHAR, schemaname VARCHAR, flagIN INT NOT NULL DEFAULT 0, client_addr VARCHAR, proxy_addr VARCHAR,
    proxy_port INT, ${columns("VARCHAR", "digest match_digest match_pattern")}, ${flag("negate_match_pattern", 0)},
    re_modifiers VARCHAR DEFAULT 'CASELESS', flagOUT INT, replace_pattern VARCHAR, destination_hostgroup INT,
    cache_ttl INT CHECK(cache_ttl > 0), ${columns("INT", "cache_empty_result cache_timeout reconnect timeout retries delay")},
    ${columns("INT", "next_query_flagIN mirror_flagOUT mirror_hostgroup")}, error_msg VARCHAR, OK_msg VARCHAR,
    ${columns("INT", "sticky_conn multiplex gtid_from_hostgroup log")}, ${flag("apply", 0)},
    attributes VARCHAR CHECK (JSON_VALID(attributes) OR attributes = '') NOT NULL DEFAULT '', comment VARCHAR`,
  mysql_query_rules_fast_routing: `username VARCHAR NOT NULL, schemaname VARCHAR NOT NULL, flagIN INT NOT NULL DEFAULT 0,
    destination_hostgroup INT NOT NULL, comment VARCHAR NOT NULL, PRIMARY KEY (username, schemaname, flagIN)`,
  mysql_servers: `hostgroup_id INT NOT NULL DEFAULT 0, hostname VARCHAR NOT NULL, port INT NOT NULL DEFAULT 3306,
    gtid_port INT NOT NULL DEFAULT 0, status VARCHAR NOT NULL DEFAULT 'ONLINE', weight INT NOT NULL DEFAULT 1,
    ${flag("compression", 0)}, max_connections INT NOT NULL DEFAULT 1000, max_replication_lag INT NOT NULL DEFAULT 0,
    ${flag("use_ssl", 0)}, max_latency_ms INT NOT NULL DEFAULT 0, comment VARCHAR NOT NULL DEFAULT '',
    PRIMARY KEY (hostgroup_id, hostname, port)`,
  mysql_replication_hostgroups: `writer_hostgroup INT NOT NULL PRIMARY KEY, reader_hostgroup INT NOT NULL,
    check_type VARCHAR NOT NULL DEFAULT 'read_only', comment VARCHAR NOT NULL DEFAULT ''`,
  mysql_users: `username VARCHAR NOT NULL, password VARCHAR, ${flag("active", 1)}, ${flag("use_ssl", 0)},
    default_hostgroup INT NOT NULL DEFAULT 0, default_schema VARCHAR, ${flag("schema_locked", 0)},
    ${flag("transaction_persistent", 1)}, ${flag("fast_forward", 0)}, ${flag("backend", 1)}, ${flag("frontend", 1)},
    max_connections INT NOT NULL DEFAULT 10000, attributes VARCHAR NOT NULL DEFAULT '',
    comment VARCHAR NOT NULL DEFAULT '', PRIMARY KEY (username, backend)`,
  proxysql_servers: `hostname VARCHAR NOT NULL, port INT NOT NULL DEFAULT 6032, weight INT NOT NULL DEFAULT 0,
    comment VARCHAR NOT NULL DEFAULT '', PRIMARY KEY (hostname, port)`,
};

export type ConfigTable = keyof typeof CONFIG_TABLES;

/** What one LOAD or SAVE moves: whole tables, or the variables with a prefix. */
export const MODULES = {
  "MYSQL QUERY RULES": { tables: ["mysql_query_rules", "mysql_query_rules_fast_routing"], where: "1" },
  "MYSQL SERVERS": { tables: ["mysql_servers", "mysql_replication_hostgroups"], where: "1" },
  "MYSQL USERS": { tables: ["mysql_users"], where: "1" },
  "PROXYSQL SERVERS": { tables: ["proxysql_servers"], where: "1" },
  "MYSQL VARIABLES": { tables: ["global_variables"], where: "variable_name LIKE 'mysql-%'" },
  "ADMIN VARIABLES": { tables: ["global_variables"], where: "variable_name LIKE 'admin-%'" },
} satisfies Record<string, { tables: ConfigTable[]; where: string }>;

export type Module = keyof typeof MODULES;

const DIGEST_COLUMNS = `hostgroup INT, ${columns("VARCHAR", "schemaname username client_address digest digest_text")},
  ${columns("INTEGER", "count_star first_seen last_seen sum_time min_time max_time sum_rows_affected sum_rows_sent")}`;

/** Rebuilt for every statement that names them. */
export const STATS_TABLES = {
  stats_mysql_query_digest: DIGEST_COLUMNS,
  stats_mysql_query_digest_reset: DIGEST_COLUMNS,
  stats_mysql_query_rules: "rule_id INTEGER PRIMARY KEY, hits INT",
  stats_mysql_global: "Variable_Name VARCHAR PRIMARY KEY, Variable_Value VARCHAR",
  stats_mysql_connection_pool: `hostgroup INT, srv_host VARCHAR, srv_port INT, status VARCHAR,
    ${columns("INT DEFAULT 0", "ConnUsed ConnFree ConnOK ConnERR MaxConnUsed Queries Queries_GTID_sync")},
    ${columns("INT DEFAULT 0", "Bytes_data_sent Bytes_data_recv Latency_us")}`,
  stats_mysql_prepared_statements_info: `global_stmt_id INT, ${columns("VARCHAR", "schemaname username digest")},
    ${columns("INT", "ref_count_client ref_count_server num_columns num_params")}, query VARCHAR`,
  stats_proxysql_servers_checksums: `hostname VARCHAR, port INT, name VARCHAR, version INT, epoch INT, checksum VARCHAR,
    diff_check INT`,
};

export type StatsTable = keyof typeof STATS_TABLES;

export const VERSION = "2.7.1-stand-in";

export const DEFAULT_VARIABLES: Record<string, string> = {
  "admin-cluster_check_interval_ms": "1000",
  "admin-cluster_mysql_query_rules_diffs_before_sync": "3",
  "admin-cluster_mysql_query_rules_save_to_disk": "true",
  "admin-cluster_username": "",
  "admin-checksum_mysql_query_rules": "true",
  "admin-read_only": "false",
  "admin-stats_mysql_query_digest_to_disk": "0",
  "admin-version": VERSION,
  "mysql-default_schema": "information_schema",
  "mysql-long_query_time": "1000",
  "mysql-max_connections": "2048",
  "mysql-monitor_password": "monitor",
  "mysql-monitor_username": "monitor",
  "mysql-query_cache_handle_warnings": "0",
  "mysql-query_cache_size_MB": "256",
  "mysql-query_cache_soft_ttl_pct": "0",
  "mysql-query_digests": "true",
  "mysql-query_digests_grouping_limit": "3",
  "mysql-query_digests_lowercase": "false",
  "mysql-query_digests_max_digest_length": "2048",
  "mysql-query_digests_no_digits": "false",
  "mysql-query_digests_replace_null": "false",
  "mysql-query_digests_track_hostname": "false",
  // ProxySQL's default is 1, PCRE. JavaScript's patterns are closer to 2, RE2.
  "mysql-query_processor_regex": "2",
  "mysql-server_version": "8.0.11",
  "mysql-threshold_resultset_size": "4194304",
};
