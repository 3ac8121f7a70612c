import { DatabaseSync } from "node:sqlite";
import { replaceRows, runStatement, type SqliteRow } from "../sqlite.ts";
import { okAnswer, rowsAnswer, SqlError } from "../wire/answers.ts";
import type { Conversation, Face, Login } from "../wire/listener.ts";
import { denial, type ProxyState } from "./client-port.ts";
import type { ClusterSync } from "./cluster.ts";
import type { Layer } from "./configuration.ts";
import { MODULES, type Module, STATS_TABLES, type StatsTable, VERSION } from "./tables.ts";

const MOVE = new RegExp(`^(LOAD|SAVE) (${Object.keys(MODULES).join("|")}) (TO|FROM) (MEM|RUN|DISK)(?:ORY|TIME)?$`);

/** LOAD moves towards runtime and SAVE towards disk, one layer at a time. */
const LOAD_ORDER: Layer[] = ["DISK", "MEMORY", "RUNTIME"];

export class AdminFace implements Face {
  readonly version: string;
  readonly denial = denial;
  readonly #proxy: ProxyState;
  readonly #cluster: ClusterSync;
  /** All that a stats account can see. */
  readonly #statsDb = new DatabaseSync(":memory:");

  constructor(proxy: ProxyState, cluster: ClusterSync) {
    this.#proxy = proxy;
    this.#cluster = cluster;
    this.version = proxy.config.variable("mysql-server_version");
    proxy.config.db.exec("ATTACH ':memory:' AS stats");
    for (const [table, columns] of Object.entries(STATS_TABLES)) {
      proxy.config.db.exec(`CREATE TABLE stats.${table} (${columns})`);
      this.#statsDb.exec(`CREATE TABLE ${table} (${columns})`);
    }
  }

  passwordOf(user: string): string | undefined {
    return this.#passwordIn("admin-admin_credentials", user) ?? this.#passwordIn("admin-stats_credentials", user);
  }

  open({ user, client }: Login): Conversation {
    if ((user === "admin" || user === "stats") && client.host !== "127.0.0.1") {
      throw new SqlError(1040, "42000", `User '${user}' can only connect locally`);
    }
    const isAdmin = this.#passwordIn("admin-admin_credentials", user) !== undefined;
    const unsupported = (): Promise<Buffer> => Promise.reject(new SqlError(1045, "28000", "Command not supported"));
    return {
      query: (sql) => this.#answer(sql, isAdmin),
      useSchema: () => okAnswer(),
      prepare: unsupported,
      execute: unsupported,
      closeStatement: () => {},
      close: () => {},
    };
  }

  close(): void {
    this.#statsDb.close();
  }

  #passwordIn(variable: string, user: string): string | undefined {
    const pairs = this.#proxy.config.variable(variable).split(";");
    return pairs.find((pair) => pair.startsWith(`${user}:`))?.slice(user.length + 1);
  }

  #answer(sql: string, isAdmin: boolean): Buffer {
    // The MySQL 8.4 client opens with this and expects it to fail. SQLite would take it for a parameter.
    if (sql === "select $$") throw new SqlError(1064, "42000", "You have an error in your SQL syntax");
    const words = sql
      .replace(/\s+/g, " ")
      .replace(/^ |[ ;]+$/g, "")
      .toUpperCase();
    try {
      return aboutSession(words, isAdmin) ?? (isAdmin ? this.#command(words) : null) ?? this.#runSql(sql, isAdmin);
    } catch (error) {
      throw new SqlError(1045, "28000", `ProxySQL Admin Error: ${(error as Error).message}`);
    }
  }

  #command(words: string): Buffer | null {
    const { config, cache, stats } = this.#proxy;
    const checksummed = /^CHECKSUM (MEMORY|DISK) MYSQL QUERY RULES$/.exec(words)?.[1] as Layer | undefined;
    if (checksummed)
      return rowsAnswer(["table", "checksum"], [["MYSQL QUERY RULES", config.rulesChecksum(checksummed)]]);

    if (/^(TRUNCATE (TABLE )?(STATS\.)?STATS_MYSQL_QUERY_DIGEST|SAVE MYSQL DIGEST TO DISK)$/.test(words)) {
      const { size } = stats.digests;
      stats.digests.clear();
      return okAnswer(size);
    }

    const move = readMove(words);
    if (move) config.copy(move.module, move.from, move.to);
    else if (words === "PROXYSQL FLUSH QUERY CACHE") cache.flush();
    else if (/^PROXYSQL READ(ONLY|WRITE)$/.test(words))
      config.setRuntimeVariable("admin-read_only", String(words.endsWith("ONLY")));
    else return null;
    return okAnswer();
  }

  #runSql(sql: string, isAdmin: boolean): Buffer {
    const { config } = this.#proxy;
    const db = isAdmin ? config.db : this.#statsDb;
    // As in ProxySQL, the name counts wherever it stands, even inside a string, and only in lower case.
    const named = (Object.keys(STATS_TABLES) as StatsTable[]).filter((table) => sql.includes(table));
    for (const table of named) replaceRows(db, table, this.#statsRows(table));
    if (named.includes("stats_mysql_query_digest_reset")) this.#proxy.stats.digests.clear();

    const update = "UPDATE global_variables SET variable_value = $2 WHERE variable_name = '$1'";
    db.exec(`PRAGMA query_only = ${!isAdmin || config.variable("admin-read_only") === "true"}`);
    try {
      const result = runStatement(db, sql.replace(/^\s*SET\s+((?:mysql|admin)-\w+)\s*=([^;]*)/i, update));
      if ("changes" in result) return okAnswer(result.changes);
      return rowsAnswer(
        result.columns,
        result.rows.map((row) => row.map((cell) => (cell === null ? null : String(cell)))),
      );
    } finally {
      db.exec("PRAGMA query_only = false");
    }
  }

  #statsRows(table: StatsTable): SqliteRow[] {
    const { config, cache, stats } = this.#proxy;
    switch (table) {
      case "stats_mysql_query_digest":
      case "stats_mysql_query_digest_reset":
        return [...stats.digests.values()].sort((a, b) => a.hostgroup - b.hostgroup);
      case "stats_mysql_query_rules":
        return config.rules.rules.map(({ row, hits }) => ({ rule_id: row.rule_id, hits }));
      case "stats_mysql_prepared_statements_info":
        return [...stats.prepared.values()];
      case "stats_proxysql_servers_checksums":
        return this.#cluster.checksumRows();
      case "stats_mysql_connection_pool":
        return config.servers.map(({ hostgroup, host, port, status, queries, errors }) => ({
          hostgroup,
          srv_host: host,
          srv_port: port,
          status,
          ConnERR: errors,
          Queries: queries,
        }));
      case "stats_mysql_global":
        return Object.entries({
          ProxySQL_Uptime: Math.floor((Date.now() - stats.startedAtMs) / 1000),
          ...stats.counters,
          Stmt_Cached: stats.prepared.size,
          Stmt_Max_Stmt_id: stats.prepared.size + 1,
          ...cache.counters,
        }).map(([name, value]) => ({ Variable_Name: name, Variable_Value: value }));
    }
  }
}

/** The statements that drivers and consoles open with. There are no transactions: ROLLBACK undoes nothing. */
function aboutSession(words: string, isAdmin: boolean): Buffer | null {
  if (words === "SELECT @@VERSION_COMMENT LIMIT 1")
    return rowsAnswer(["'(ProxySQL Admin Module)'"], [["(ProxySQL Admin Module)"]]);
  if (words.startsWith("SELECT @@VERSION")) return rowsAnswer(["@@version"], [[VERSION]]);
  if (words === "SELECT VERSION()") return rowsAnswer(["version()"], [[VERSION]]);
  if (words === "SELECT DATABASE()") return rowsAnswer(["DATABASE()"], [[isAdmin ? "admin" : "stats"]]);
  if (words === "SELECT @@CHARACTER_SET_CLIENT") return rowsAnswer(["@@character_set_client"], []);
  return /^(BEGIN|START TRANSACTION|COMMIT|ROLLBACK)$|^SET (?!MYSQL-|ADMIN-)/.test(words) ? okAnswer() : null;
}

function readMove(words: string): { module: Module; from: Layer; to: Layer } | null {
  const [, verb, module, preposition, named = ""] = MOVE.exec(words) ?? [];
  if (verb === undefined) return null;
  const order = verb === "LOAD" ? LOAD_ORDER : LOAD_ORDER.toReversed();
  const start = order.findIndex((layer) => layer.startsWith(named)) - (preposition === "TO" ? 1 : 0);
  const [from, to] = [order[start], order[start + 1]];
  return from && to ? { module: module as Module, from, to } : null;
}
