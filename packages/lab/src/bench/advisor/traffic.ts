import { setTimeout as sleep } from "node:timers/promises";
import { createPool, type Pool } from "mysql2/promise";
import type { AppAccount } from "../../servers/accounts.ts";
import type { MysqlServer } from "../../servers/mysql.ts";
import type { ProxysqlServer } from "../../servers/proxysql.ts";
import type { Random } from "../../shop/random.ts";
import type { KeyCall } from "./patterns.ts";

const TICK_MS = 20;
/** A connection sends one call at a time, so there are enough for answers that take this long. */
const SLOWEST_MS = 150;

export type Lateness = Record<"median" | "p99" | "worst" | "failed", number>;

export async function createItems(mysql: MysqlServer): Promise<void> {
  await mysql.query("CREATE TABLE items (id INT PRIMARY KEY) SELECT 1 id");
}

/** Sends each call at its time to any one proxy, and says how long after that time the answers came. */
export async function sendTraffic(
  proxies: Pick<ProxysqlServer, "urlFor">[],
  calls: (KeyCall & { name: string })[],
  random: Random,
  startedAtMs: number,
): Promise<Lateness> {
  const durationMs = calls.reduce((last, { atMs }) => Math.max(last, atMs), 0);
  const connectionLimit = Math.ceil((calls.length * SLOWEST_MS) / durationMs / proxies.length);
  const pools = proxies.map((proxy) => {
    const open = (account: AppAccount): Pool => createPool({ uri: proxy.urlFor(account), connectionLimit });
    return [open("storefront"), open("backoffice")] as const;
  });
  const answers: Promise<number | null>[] = [];
  for (const { atMs, key, account, name } of calls.sort((a, b) => a.atMs - b.atMs)) {
    while (Date.now() < startedAtMs + atMs) await sleep(TICK_MS);
    const sql = `SELECT id AS ${name} FROM items WHERE id = ${key}`;
    answers.push(
      random
        .pick(pools)
        [account].query(sql)
        .then(
          () => Date.now() - startedAtMs - atMs,
          () => null,
        ),
    );
  }
  const latesMs = Float64Array.from((await Promise.all(answers)).filter((lateMs) => lateMs !== null)).sort();
  await Promise.all(pools.flat().map((pool) => pool.end()));
  const at = (share: number): number => Math.round(latesMs[Math.floor((latesMs.length - 1) * share)] ?? 0);
  return { median: at(0.5), p99: at(0.99), worst: at(1), failed: calls.length - latesMs.length };
}
