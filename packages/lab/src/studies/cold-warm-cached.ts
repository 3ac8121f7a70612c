import type { Address } from "@cachedeck/core/fleet/node";
import { quotient } from "@cachedeck/core/runs/figures";
import { startMysql } from "../servers/mysql.ts";
import { startReadyset } from "../servers/readyset.ts";
import { DIRECT_READS, lackOf, number, type Study, statusOf, table, times, versionOf } from "./study.ts";

const EMPLOYEES = 30_000;
const YEARS = 10;
const RAISES = `SELECT a.year, COUNT(*) AS raises FROM salaries a JOIN salaries b ON b.employee = a.employee AND b.year = a.year + 1 WHERE b.salary > a.salary GROUP BY a.year ORDER BY a.year`;

export const coldWarmCached: Study = async (loader, keep) => {
  const mysql = await keep(startMysql({ args: DIRECT_READS }));
  await mysql.query(
    "CREATE TABLE salaries (employee INT, year INT, salary INT NOT NULL, note CHAR(80) NOT NULL, PRIMARY KEY (employee, year))",
    `SET cte_max_recursion_depth = ${EMPLOYEES * YEARS}`,
    `INSERT INTO salaries WITH RECURSIVE s (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < ${EMPLOYEES * YEARS - 1})
     SELECT n DIV ${YEARS}, 2000 + n % ${YEARS}, 40000 + CRC32(n) % 30000, '' FROM s`,
    "ANALYZE TABLE salaries",
  );
  await mysql.restart();
  const test = await loader.script("raises", `"${RAISES}"`);

  async function measure(
    state: string,
    to: Address,
    events: number,
  ): Promise<{ state: string; meanMs: number | null; cells: string[] }> {
    const before = await statusOf(mysql, "Innodb_pages_read");
    const load = { test, to, options: ["--time=0", `--events=${events}`] };
    const { figures } = await loader.record(
      `self-join-${state}`,
      { study: "cold-warm-cached", state },
      mysql,
      load,
      [1],
    );
    const pages = (await statusOf(mysql, "Innodb_pages_read")) - before;
    const each = [
      figures.meanMs,
      figures.cpuMsPerQuery,
      pages / events,
      quotient(figures.contextSwitches, events),
      figures.ipc,
    ];
    return { state, meanMs: figures.meanMs, cells: [events, ...each].map(number) };
  }

  const measured = [await measure("cold", mysql, 1), await measure("warm", mysql, 5)];
  let cached = `Readyset: ${lackOf("readyset")}`;
  if (!lackOf("readyset")) {
    const readyset = await keep(startReadyset({ backend: mysql }));
    // A deep cache gives wrong answers for a self-join.
    await readyset.query(`CREATE SHALLOW CACHE POLICY TTL 600 SECONDS raises FROM ${RAISES}`, RAISES, RAISES);
    const before = await statusOf(mysql, "Innodb_rows_read");
    measured.push(await measure("readyset", readyset, 500));
    if ((await statusOf(mysql, "Innodb_rows_read")) - before > EMPLOYEES)
      throw new Error("Readyset did not answer from its cache.");
    const [release] = await readyset.query<Record<string, string>>("SHOW READYSET VERSION");
    cached = `Readyset ${Object.values(release ?? {})[1]}, shallow cache.`;
  }
  const header = [
    "Each query",
    "Queries",
    "Elapsed, ms",
    "MySQL's CPU, ms",
    "Pages read",
    "Context switches",
    "Instructions per cycle",
    "Faster than cold",
  ];
  const rows = measured.map(({ state, meanMs, cells }) => [state, ...cells, times(measured[0]?.meanMs, meanMs)]);
  return `${table(header, rows)}\n\n${await versionOf(mysql)}. ${cached}`;
};
