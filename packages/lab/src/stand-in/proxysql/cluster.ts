import type { SqliteRow } from "../sqlite.ts";
import type { Configuration } from "./configuration.ts";

/** Stand-ins share one process, so a member reads its peers here, by admin address, and not over the network. */
const members = new Map<string, Configuration>();

/** Copies query rules from the member that loaded them last. Nothing else is copied. */
export class ClusterSync {
  readonly #config: Configuration;
  readonly #differences = new Map<Configuration, number>();
  #timer: NodeJS.Timeout | undefined;

  constructor(config: Configuration) {
    this.#config = config;
  }

  join(): void {
    this.leave();
    members.set(this.#config.variable("admin-mysql_ifaces"), this.#config);
    const intervalMs = Number(this.#config.variable("admin-cluster_check_interval_ms"));
    this.#timer = setInterval(() => this.#check(), intervalMs).unref();
  }

  leave(): void {
    members.delete(this.#config.variable("admin-mysql_ifaces"));
    clearInterval(this.#timer);
  }

  checksumRows(): SqliteRow[] {
    return this.#peers().map(({ row, peer }) => ({
      hostname: String(row.hostname),
      port: Number(row.port),
      name: "mysql_query_rules",
      ...peer.rulesVersion,
      diff_check: this.#differences.get(peer) ?? 0,
    }));
  }

  #peers(): { row: SqliteRow; peer: Configuration }[] {
    if (this.#config.variable("admin-cluster_username") === "") return [];
    return this.#config.select("runtime_proxysql_servers").flatMap((row) => {
      const peer = members.get(`${row.hostname}:${row.port}`);
      return peer ? [{ row, peer }] : [];
    });
  }

  #check(): void {
    const needed = Number(this.#config.variable("admin-cluster_mysql_query_rules_diffs_before_sync"));
    for (const { peer } of this.#peers()) {
      const own = this.#config.rulesVersion;
      const theirs = peer.rulesVersion;
      const differences = theirs.checksum === own.checksum ? 0 : (this.#differences.get(peer) ?? 0) + 1;
      this.#differences.set(peer, differences);
      // Version 1 is a node as it started. Two loads within one second have the same epoch, and stay apart.
      const newer = theirs.version > 1 && (own.version === 1 || theirs.epoch > own.epoch);
      if (newer && needed > 0 && differences >= needed) {
        this.#config.adoptRules(peer);
        this.#differences.set(peer, 0);
      }
    }
  }
}
