import { startMysql } from "../servers/mysql.ts";
import type { Measured } from "./load.ts";
import { number, prepareTable, type Study, statusOf, sweepTable, versionOf } from "./study.ts";

const ROWS = 10_000;
const THREADS = [1, 2, 4, 8, 16, 32];
/** One statement in 100 is a write, which empties the table's entries. The rest are 20 different range reads. */
const STATEMENT = `any(1, 100) == 1
  and "UPDATE sbtest1 SET k = k + 1 WHERE id = " .. any(1, ${ROWS})
  or ("SELECT DISTINCT c FROM sbtest1 WHERE id BETWEEN #00 AND #99 ORDER BY c"):gsub("#", any(1, 20))`;

export const queryCache: Study = async (loader, keep) => {
  const mariadb = await keep(startMysql({ flavour: "mariadb", args: ["--query-cache-type=ON"] }));
  await prepareTable(loader, mariadb, ROWS);
  const load = {
    test: await loader.script("light-writes", STATEMENT),
    to: mariadb,
    options: [`--time=${loader.seconds}`],
  };

  async function sweep(state: "on" | "off"): Promise<Measured> {
    await mariadb.query(
      `SET GLOBAL query_cache_size = ${state === "on" ? 16 * 2 ** 20 : 0}, GLOBAL query_cache_type = ${state}`,
    );
    return loader.record(`query-cache-${state}`, { study: "query-cache", cache: state }, mariadb, load, THREADS);
  }

  const on = await sweep("on");
  const hits = await statusOf(mariadb, "Qcache_hits");
  const off = await sweep("off");
  const statements = (on.report.sysbench?.passes ?? []).reduce((sum, { queries }) => sum + (queries ?? 0), 0);
  if (hits === 0) throw new Error("MariaDB's query cache was not in use.");
  return `${sweepTable(["Off", off], ["On", on])}\n\n${await versionOf(mariadb)}. With the cache on, ${number((100 * hits) / statements)}% of statements were hits.`;
};
