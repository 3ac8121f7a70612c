import { startMysql } from "../servers/mysql.ts";
import type { Load, Measured } from "./load.ts";
import { prepareTable, type Study, sweepTable, versionOf } from "./study.ts";

const ROWS = 10_000;
const THREADS = [1, 4, 16, 64];

export const transport: Study = async (loader, keep) => {
  const mysql = await keep(startMysql());
  await prepareTable(loader, mysql, ROWS);
  function sweep(name: string, to: Load["to"]): Promise<Measured> {
    const load = { test: "oltp_point_select", to, options: [`--table-size=${ROWS}`, `--time=${loader.seconds}`] };
    return loader.record(`transport-${name}`, { study: "transport", transport: name }, mysql, load, THREADS);
  }
  const tcp = await sweep("tcp", { host: mysql.host, port: mysql.port });
  const socket = await sweep("socket", { socket: mysql.socket });
  return `${sweepTable(["TCP", tcp], ["Socket", socket])}\n\n${await versionOf(mysql)}.`;
};
