import { DatabaseSync } from "node:sqlite";
import { OTHER_DIGEST, type ProxyDelta } from "@cachedeck/core/fleet/poll";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Session } from "../../wire/session.ts";
import { type Baseline, MAX_ROWS } from "./baseline.ts";
import { pollProxy } from "./poll.ts";

const digest = (n: number) => `0x${n.toString(16).toUpperCase().padStart(16, "0")}`;
const calls = (deltas: ProxyDelta[]) => deltas.reduce((sum, { hits, misses }) => sum + hits + misses, 0);

/** The proxy's two statistics tables in SQLite, as it holds them itself, with a clock that the test moves. */
class Tables {
  readonly db = new DatabaseSync(":memory:");
  nowS = 1_000_000;
  uptimeS = 1000;
  /** By the cache's own count. */
  hits = 0;
  baseline: Baseline | null = null;

  constructor() {
    this.db.exec(`CREATE TABLE stats_mysql_global (Variable_Name, Variable_Value);
      CREATE TABLE stats_mysql_query_digest (digest, hostgroup INT, schemaname DEFAULT 'shop', username DEFAULT 'app',
      client_address DEFAULT '', digest_text, count_star, sum_time, first_seen, last_seen, PRIMARY KEY (digest, hostgroup))`);
    this.db.function("strftime", { varargs: true }, () => this.nowS);
  }

  call(from: number, to: number, times: number, { hostgroup = 10, verb = "SELECT" } = {}) {
    this.db.exec(`WITH RECURSIVE n(i) AS (SELECT ${from} UNION ALL SELECT i+1 FROM n WHERE i<${to})
      INSERT INTO stats_mysql_query_digest (digest,hostgroup,digest_text,count_star,sum_time,first_seen,last_seen)
      SELECT printf('0x%016X',i),${hostgroup},'${verb} c'||i,${times},${hostgroup < 0 ? 0 : times},${this.nowS},${this.nowS} FROM n WHERE 1
      ON CONFLICT DO UPDATE SET count_star=count_star+excluded.count_star,sum_time=sum_time+excluded.sum_time,last_seen=${this.nowS}`);
  }

  async poll(...keep: string[]) {
    this.nowS += 5;
    this.uptimeS += 5;
    this.db.exec(
      `DELETE FROM stats_mysql_global; INSERT INTO stats_mysql_global VALUES ('ProxySQL_Uptime',${this.uptimeS}), ('Query_Cache_count_GET_OK',${this.hits})`,
    );
    const queryArrays = async (sql: string) => {
      const statement = this.db.prepare(sql);
      statement.setReturnArrays(true);
      return (statement.all() as unknown as unknown[][]).map((row) =>
        row.map((cell) => (cell === null ? null : String(cell))),
      );
    };
    const poll = await pollProxy(
      { id: "", session: { queryArrays } as Session, variables: {} },
      this.baseline,
      new Set(keep),
    );
    this.baseline = poll.baseline as Baseline;
    return poll;
  }
}

test("with 200,000 digests the tail folds with right totals, kept digests never do, and polling backs off", async () => {
  const tables = new Tables();
  const kept = digest(200_000);
  tables.call(1, 199_999, 2);
  tables.call(200_000, 200_000, 1);
  tables.call(300_000, 300_000, 1, { verb: "UPDATE" });
  const first = await tables.poll(kept);
  expect(first.deltas).toEqual([]);
  expect(first.texts).toHaveLength(MAX_ROWS + 1);
  expect(first.texts.at(-1)?.text).toBe("UPDATE c300000");
  expect(first.minIntervalMs).toBeGreaterThan(60_000);

  tables.call(150_001, 200_000, 1);
  tables.call(199_001, 200_000, 1, { hostgroup: -1 });
  const { deltas, texts } = await tables.poll(kept);
  expect(calls(deltas)).toBe(51_000);
  expect(deltas.reduce((sum, { hits }) => sum + hits, 0)).toBe(1000);
  expect(calls(deltas.filter((delta) => delta.digest === kept))).toBe(2);
  expect(deltas.at(-1)?.digest).toBe(OTHER_DIGEST);
  expect(texts).toEqual([]);
  expect(tables.baseline?.rows.places.size).toBeLessThanOrEqual(MAX_ROWS);

  // A query that grows hot leaves the tail, and none of its earlier calls is counted again.
  tables.call(100_000, 100_000, 500);
  expect(calls((await tables.poll(kept)).deltas)).toBe(500);
  tables.call(100_000, 100_000, 7);
  const later = await tables.poll(kept);
  expect(later.deltas).toMatchObject([{ digest: digest(100_000), misses: 7 }]);
  expect(later.texts).toContainEqual(expect.objectContaining({ text: "SELECT c100000" }));
});

test("calls are exact through any mix of traffic, resets and steps of the proxy's clock", async () => {
  const period = fc.record({
    reset: fc.boolean(),
    stepS: fc.constantFrom(0, 0, 3600, -3600),
    traffic: fc.array(
      fc.tuple(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 50 }), fc.constantFrom(-1, 10)),
    ),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(period), async (periods) => {
      const tables = new Tables();
      tables.call(1, 2, 1_000_000);
      await tables.poll();
      for (const { reset, stepS, traffic } of periods) {
        // The proxy works both times out from a steady clock at each read.
        const step = reset ? 0 : stepS;
        tables.nowS += step;
        tables.db.exec(`UPDATE stats_mysql_query_digest SET first_seen=first_seen+${step},last_seen=last_seen+${step}`);
        if (reset) tables.db.exec("DELETE FROM stats_mysql_query_digest");
        for (const [n, times, hostgroup] of traffic) tables.call(n, n, times, { hostgroup });
        expect(calls((await tables.poll()).deltas)).toBe(traffic.reduce((sum, [, times]) => sum + times, 0));
      }
    }),
    { seed: 1, numRuns: 60 },
  );
});

test.for([
  ["a hit under way casts no doubt", 1, [0, 0]],
  ["a hit that never reaches the digest table does, a poll later", 0, [0, 1]],
] as const)("%s", async ([, arrivals, expected]) => {
  const tables = new Tables();
  await tables.poll();
  const doubts = [];
  for (const hits of [0, arrivals]) {
    tables.hits = 1;
    tables.call(1, 1, 5);
    if (hits > 0) tables.call(1, 1, hits, { hostgroup: -1 });
    doubts.push((await tables.poll(digest(1))).deltas.reduce((sum, { doubtful }) => sum + doubtful, 0));
  }
  expect(doubts).toEqual(expected);
});
