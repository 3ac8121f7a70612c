import { quotient } from "@cachedeck/core/runs/figures";
import { amount } from "@cachedeck/core/words";
import type { MysqlServer } from "../servers/mysql.ts";
import { findRealProxy } from "../servers/proxy-process.ts";
import type { Keep } from "../system/keep.ts";
import type { Loader, Measured } from "./load.ts";

/** Returns its findings as Markdown. */
export type Study = (loader: Loader, keep: Keep) => Promise<string>;

/** Reads that miss the buffer pool must reach the disk, and not the system's page cache. */
export const DIRECT_READS = ["--innodb-flush-method=O_DIRECT", "--innodb-buffer-pool-load-at-startup=OFF"];

export function number(value: number | null | undefined): string {
  return typeof value === "number" ? amount(value) : "–";
}

export function times(above: number | null | undefined, below: number | null | undefined): string {
  const ratio = quotient(above, below);
  return ratio === null ? "–" : `${ratio >= 10 ? number(ratio) : ratio.toFixed(2)}×`;
}

export function table(header: string[], rows: string[][]): string {
  const rule = header.map((_, at) => (at === 0 ? "---" : "---:"));
  return [header, rule, ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** Two sweeps, thread count by thread count. */
export function sweepTable([baseTitle, base]: [string, Measured], [title, other]: [string, Measured]): string {
  const rows = (base.report.sysbench?.passes ?? []).map((pass, at) => {
    const paired = other.report.sysbench?.passes[at];
    const figures = [pass.threads, pass.qps, paired?.qps].map(number);
    return [...figures, times(paired?.qps, pass.qps), number(pass.p95Ms), number(paired?.p95Ms)];
  });
  const header = [
    `${baseTitle}, queries/s`,
    `${title}, queries/s`,
    "Ratio",
    `${baseTitle}, p95 ms`,
    `${title}, p95 ms`,
  ];
  return table(["Threads", ...header], rows);
}

/** Why a proxy's figures are left out, or `null` where the real program is installed. */
export function lackOf(name: "proxysql" | "readyset"): string | null {
  return findRealProxy(name)
    ? null
    : `Not run: a stand-in's figures would mean nothing. Set ${name.toUpperCase()}_BIN.`;
}

export async function statusOf(server: MysqlServer, name: string): Promise<number> {
  const [row] = await server.query<{ Value: string }>(`SHOW GLOBAL STATUS LIKE '${name}'`);
  return Number(row?.Value);
}

export async function versionOf(server: MysqlServer): Promise<string> {
  const [row] = await server.query<{ version: string }>("SELECT SUBSTRING_INDEX(VERSION(), '-', 1) AS version");
  return `${server.flavour === "mariadb" ? "MariaDB" : "MySQL"} ${row?.version}`;
}

/** Fills `sbtest1` with sysbench's own rows, of about 200 bytes each. */
export function prepareTable(loader: Loader, server: MysqlServer, rows: number): Promise<void> {
  const options = [`--table-size=${rows}`, "--create-secondary=off"];
  return loader.unrecorded({ test: "oltp_point_select", to: server, options }, "prepare");
}
