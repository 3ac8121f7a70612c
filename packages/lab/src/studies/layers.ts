import type { Address } from "@cachedeck/core/fleet/node";
import { quotient, type RunFigures } from "@cachedeck/core/runs/figures";
import { startMysql } from "../servers/mysql.ts";
import { type ProxysqlServer, startProxysql } from "../servers/proxysql.ts";
import type { Load } from "./load.ts";
import { lackOf, number, prepareTable, type Study, statusOf, table, times, versionOf } from "./study.ts";

const ROWS = 2000;
const THREADS = 8;

function cacheSelects(proxy: ProxysqlServer, ttlMs: number): Promise<unknown> {
  return proxy.admin(
    `INSERT INTO mysql_query_rules (rule_id, active, match_digest, cache_ttl, apply) VALUES (1, 1, '^SELECT c FROM', ${ttlMs}, 1)`,
    "LOAD MYSQL QUERY RULES TO RUNTIME",
  );
}

export const layers: Study = async (loader, keep) => {
  const lack = lackOf("proxysql");
  if (lack) return lack;
  const mysql = await keep(startMysql());
  await prepareTable(loader, mysql, ROWS);
  const inner = await keep(startProxysql({ backends: [mysql] }));
  const outer = await keep(startProxysql({ backends: [inner.client] }));

  async function measure(
    path: string,
    to: Address,
  ): Promise<{ path: string; figures: RunFigures; reached: number | null }> {
    const load = (seconds: number): Load => ({
      test: "oltp_point_select",
      to,
      options: [`--table-size=${ROWS}`, `--time=${seconds}`],
    });
    await loader.unrecorded(load(1), "run");
    const before = await statusOf(mysql, "Com_select");
    const { figures, report } = await loader.record(
      `layers-${path}`,
      { study: "layers", path },
      mysql,
      load(2 * loader.seconds),
      [THREADS],
    );
    const selects = (await statusOf(mysql, "Com_select")) - before;
    return { path, figures, reached: quotient(100 * selects, report.sysbench?.passes[0]?.queries) };
  }

  const measured = [await measure("direct", mysql), await measure("uncached", inner.client)];
  await cacheSelects(inner, 5000);
  measured.push(await measure("one-layer", inner.client));
  await cacheSelects(outer, 1000);
  measured.push(await measure("two-layers", outer.client));

  const rows = measured.map(({ path, figures: { qps, p95Ms, cpuMsPerQuery }, reached }) => [
    path,
    number(qps),
    times(qps, measured[0]?.figures.qps),
    ...[p95Ms, reached, quotient(cpuMsPerQuery, 0.001)].map(number),
  ]);
  const [version] = await inner.admin<{ variable_value: string }>(
    "SELECT variable_value FROM global_variables WHERE variable_name = 'admin-version'",
  );
  const header = ["Path", "Queries/s", "Against direct", "p95, ms", "Reached MySQL, %", "MySQL's CPU per query, µs"];
  return `${table(header, rows)}\n\n${await versionOf(mysql)}, ProxySQL ${version?.variable_value}, ${THREADS} threads.`;
};
