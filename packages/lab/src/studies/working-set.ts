import { quotient } from "@cachedeck/core/runs/figures";
import { startMysql } from "../servers/mysql.ts";
import { DIRECT_READS, number, prepareTable, type Study, statusOf, table, times, versionOf } from "./study.ts";

const ROWS = 500_000;
/** Less than a tenth of the table, and more than a hundredth. */
const POOL_MB = 8;
const READS = 30_000;

export const workingSet: Study = async (loader, keep) => {
  const mysql = await keep(startMysql({ args: [...DIRECT_READS, `--innodb-buffer-pool-size=${POOL_MB}M`] }));
  await prepareTable(loader, mysql, ROWS);
  const [size] = await mysql.query<{ mb: number }>(
    "ANALYZE TABLE sbtest1",
    "SELECT data_length DIV 1048576 AS mb FROM information_schema.tables WHERE table_name = 'sbtest1'",
  );

  const rows: string[][] = [];
  let slowestS: number | null = null;
  for (const percent of [100, 10, 1]) {
    const id = `any(1, any(1, 100) <= 99 and ${(ROWS * percent) / 100} or ${ROWS})`;
    const test = await loader.script(`focus-${percent}`, `"SELECT c FROM sbtest1 WHERE id = " .. ${id}`);
    const to = { host: mysql.host, port: mysql.port };
    await loader.unrecorded({ test, to, options: ["--time=0", "--events=5000", "--rand-seed=2"] }, "run");
    const before = await statusOf(mysql, "Innodb_pages_read");
    const load = { test, to, options: ["--time=0", `--events=${READS}`] };
    const { figures } = await loader.record(
      `working-set-${percent}`,
      { study: "working-set", focus: `${percent}%` },
      mysql,
      load,
      [1],
    );
    const pages = (await statusOf(mysql, "Innodb_pages_read")) - before;
    slowestS ??= figures.elapsedS;
    const each = [figures.p95Ms, pages / READS, quotient(figures.cpuMsPerQuery, 0.001)].map(number);
    rows.push([`${percent}% of the keys`, number(figures.elapsedS), times(slowestS, figures.elapsedS), ...each]);
  }
  const header = [
    "99% of reads go to",
    `${number(READS)} reads, s`,
    "Faster",
    "p95, ms",
    "Pages read per query",
    "MySQL's CPU per query, µs",
  ];
  return `${table(header, rows)}\n\n${await versionOf(mysql)}, a table of ${size?.mb} MiB and a buffer pool of ${POOL_MB} MiB.`;
};
