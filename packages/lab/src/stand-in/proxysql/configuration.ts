import { DatabaseSync } from "node:sqlite";
import type { Address } from "@cachedeck/core/fleet/node";
import type { ProxysqlConfig } from "../../servers/proxysql-config.ts";
import { insertRows, replaceRows, type SqliteRow } from "../sqlite.ts";
import { type DigestSettings, formatDigest } from "./digest.ts";
import { RuleSet, toRuntimeRule } from "./rules.ts";
import { spookyHash } from "./spooky.ts";
import { CONFIG_TABLES, DEFAULT_VARIABLES, MODULES, type Module } from "./tables.ts";

const PREFIX = { MEMORY: "main.", RUNTIME: "main.runtime_", DISK: "disk." };
export type Layer = keyof typeof PREFIX;

export interface User {
  username: string;
  password: string;
  default_hostgroup: number;
  default_schema: string | null;
  transaction_persistent: number;
  fast_forward: number;
}

export interface Server extends Address {
  hostgroup: number;
  status: string;
  queries: number;
  errors: number;
}

export interface RulesVersion {
  version: number;
  epoch: number;
  checksum: string;
}

/** ProxySQL's three layers of configuration in SQLite, and the runtime layer again in the form that queries use. */
export class Configuration {
  readonly db = new DatabaseSync(":memory:", { enableDoubleQuotedStringLiterals: true });
  rules = new RuleSet([], []);
  rulesVersion: RulesVersion = { version: 0, epoch: 0, checksum: "" };
  users = new Map<string, User>();
  servers: Server[] = [];
  #variables = new Map<string, string>();

  /** `initial` counts only while the disk file is new. */
  constructor(diskFile: string, initial: ProxysqlConfig) {
    const { db } = this;
    db.prepare("ATTACH ? AS disk").run(diskFile);
    db.exec("PRAGMA disk.synchronous = OFF; PRAGMA disk.journal_mode = MEMORY");
    for (const [table, columns] of Object.entries(CONFIG_TABLES)) {
      for (const prefix of Object.values(PREFIX)) db.exec(`CREATE TABLE IF NOT EXISTS ${prefix}${table} (${columns})`);
    }
    db.exec(
      "CREATE TABLE runtime_checksums_values (name VARCHAR PRIMARY KEY, version INT, epoch INT, checksum VARCHAR)",
    );
    if (this.select("disk.global_variables").length === 0) {
      const variables = Object.entries({ ...DEFAULT_VARIABLES, ...initial.variables });
      insertRows(
        db,
        "disk.global_variables",
        variables.map(([name, value]) => ({ variable_name: name, variable_value: value })),
      );
      for (const [table, rows] of Object.entries(initial.tables)) insertRows(db, `disk.${table}`, rows);
    }
    for (const module of Object.keys(MODULES) as Module[]) {
      this.copy(module, "DISK", "MEMORY");
      this.copy(module, "MEMORY", "RUNTIME");
    }
  }

  variable(name: string): string {
    return this.#variables.get(name) ?? "";
  }

  setRuntimeVariable(name: string, value: string): void {
    this.#variables.set(name, value);
    this.db.prepare("UPDATE runtime_global_variables SET variable_value = ? WHERE variable_name = ?").run(value, name);
  }

  /** `null` while digests are switched off. */
  digestSettings(): DigestSettings | null {
    if (this.variable("mysql-query_digests") !== "true") return null;
    return {
      maxBytes: Number(this.variable("mysql-query_digests_max_digest_length")),
      groupingLimit: Number(this.variable("mysql-query_digests_grouping_limit")),
      lowercase: this.variable("mysql-query_digests_lowercase") === "true",
      noDigits: this.variable("mysql-query_digests_no_digits") === "true",
      replaceNull: this.variable("mysql-query_digests_replace_null") === "true",
    };
  }

  select(from: string): SqliteRow[] {
    return this.db.prepare(`SELECT * FROM ${from}`).all();
  }

  /** A LOAD or a SAVE. */
  copy(module: Module, from: Layer, to: Layer): void {
    const { tables, where } = MODULES[module];
    for (const table of tables) {
      const rows = this.select(`${PREFIX[from]}${table} WHERE ${where}`);
      this.db.exec(`DELETE FROM ${PREFIX[to]}${table} WHERE ${where}`);
      insertRows(
        this.db,
        `${PREFIX[to]}${table}`,
        to === "RUNTIME" ? rows.flatMap(TO_RUNTIME[table] ?? ((row) => [row])) : rows,
      );
    }
    if (to === "RUNTIME") this.#activate(module);
  }

  rulesChecksum(layer: Layer): string {
    const rows = MODULES["MYSQL QUERY RULES"].tables.flatMap((table) => this.select(`${PREFIX[layer]}${table}`));
    return formatDigest(rows.length === 0 ? 0n : spookyHash(Buffer.from(JSON.stringify(rows.map(Object.values)))));
  }

  /** Takes a cluster peer's running rules in place of everything here, in all three layers. */
  adoptRules(peer: Configuration): void {
    const module = "MYSQL QUERY RULES";
    for (const table of MODULES[module].tables) replaceRows(this.db, `main.${table}`, peer.select(`runtime_${table}`));
    this.copy(module, "MEMORY", "RUNTIME");
    if (this.variable("admin-cluster_mysql_query_rules_save_to_disk") === "true") this.copy(module, "MEMORY", "DISK");
    this.#publish({ ...this.rulesVersion, epoch: peer.rulesVersion.epoch });
  }

  setStatus(server: Server, status: string): void {
    if (server.status === status) return;
    server.status = status;
    this.db
      .prepare("UPDATE runtime_mysql_servers SET status = ? WHERE (hostgroup_id, hostname, port) = (?, ?, ?)")
      .run(status, server.hostgroup, server.host, server.port);
  }

  #activate(module: Module): void {
    if (module === "MYSQL QUERY RULES") {
      this.rules = new RuleSet(
        this.select("runtime_mysql_query_rules"),
        this.select("runtime_mysql_query_rules_fast_routing"),
      );
      const version = this.rulesVersion.version + 1;
      this.#publish({ version, epoch: Math.floor(Date.now() / 1000), checksum: this.rulesChecksum("RUNTIME") });
    } else if (module === "MYSQL USERS") {
      const users = this.select("runtime_mysql_users WHERE frontend = 1") as unknown as User[];
      this.users = new Map(users.map((user) => [user.username, user]));
    } else if (module === "MYSQL SERVERS") {
      this.servers = this.select("runtime_mysql_servers").map((row) => ({
        hostgroup: Number(row.hostgroup_id),
        host: String(row.hostname),
        port: Number(row.port),
        status: String(row.status),
        queries: 0,
        errors: 0,
      }));
    } else {
      const rows = this.select("runtime_global_variables");
      this.#variables = new Map(rows.map((row) => [String(row.variable_name), String(row.variable_value)]));
    }
  }

  #publish(rulesVersion: RulesVersion): void {
    this.rulesVersion = rulesVersion;
    replaceRows(this.db, "runtime_checksums_values", [{ name: "mysql_query_rules", ...rulesVersion }]);
  }
}

const TO_RUNTIME: Record<string, ((row: SqliteRow) => SqliteRow[]) | undefined> = {
  mysql_query_rules: toRuntimeRule,
  mysql_users: (row) =>
    [
      { ...row, frontend: row.frontend ?? 0, backend: 0 },
      { ...row, frontend: 0, backend: row.backend ?? 0 },
    ].filter(({ frontend, backend }) => row.active === 1 && frontend !== backend),
};
