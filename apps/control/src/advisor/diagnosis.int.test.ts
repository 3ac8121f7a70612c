import { setTimeout as sleep } from "node:timers/promises";
import { connectTo, runSql } from "@cachedeck/lab/servers/client";
import { type MysqlServer, startMysql } from "@cachedeck/lab/servers/mysql";
import { startProxysql } from "@cachedeck/lab/servers/proxysql";
import { startReadyset } from "@cachedeck/lab/servers/readyset";
import pLimit from "p-limit";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Deck, openDeck, repeat } from "../testing/deck.ts";

let deck: Deck;
let mysql: MysqlServer;
const proxies = {};
const stopping = new AbortController();
const callers = [];
const inTurn = pLimit(2);
const REAL_READYSET = Boolean(process.env.READYSET_BIN);
const PATIENT = { timeout: 120_000, interval: 700 };

/** Runs `call(connection, n)` again and again until the returned function is called, or the tests end. */
function keepCalling(url, call, { everyMs = 40, setUp = [] } = {}) {
  const own = new AbortController();
  const signal = AbortSignal.any([own.signal, stopping.signal]);
  const done = (async () => {
    let connection: Awaited<ReturnType<typeof connectTo>> | undefined;
    for (let n = 0; !signal.aborted; n++) {
      try {
        if (!connection) {
          connection = await connectTo(url);
          connection.on("error", () => {});
          for (const sql of setUp) await connection.query(sql);
        }
        await call(connection, n);
      } catch (error) {
        // A proxy that is restarting.
        if (error.sqlState) throw error;
        connection?.destroy();
        connection = undefined;
      }
      await sleep(everyMs);
    }
    connection?.destroy();
  })();
  callers.push(done);
  return () => own.abort() ?? done;
}

const urlOf = (node, account = "storefront") => proxies[node].urlFor(account);
const select = (table, id = 1) => `SELECT id, v FROM ${table} WHERE id = ${id}`;
const sending = (sqlOf) => (connection, n) => connection.query(sqlOf(n));
const diagnosisOf = async (id) => (await deck.api.caches.get({ id })).diagnosis;
const byHand = (node, sql) =>
  proxies[node].admin(sql, "LOAD MYSQL QUERY RULES TO RUNTIME", "SAVE MYSQL QUERY RULES TO DISK");
const digestOf = async (id) => (await deck.api.queries.get({ id })).variants[0].digest;

async function cached(node, table, { sql = select(table), ttl = "5s" } = {}) {
  await mysql.query(`CREATE TABLE ${table} (id INT PRIMARY KEY, v INT) SELECT 1 id, 1 v`);
  await runSql(urlOf(node), sql);
  const id = await deck.queryId("shop", table);
  await inTurn(() => deck.api.caches.set({ id, ttl, nodes: [node], accept: ["not-observed", "shared-across-users"] }));
  await expect.poll(async () => (await deck.api.caches.get({ id })).state, PATIENT).toBe("warming");
  return id;
}

async function serving(id) {
  await expect.poll(async () => (await deck.api.caches.get({ id })).state, PATIENT).toBe("serving");
}

/** Waits until the cache serves, and what was found while it had no traffic or was filling is gone. */
async function well(id) {
  await serving(id);
  await expect.poll(() => diagnosisOf(id), PATIENT).toEqual([]);
}

async function expectCause(id, code, words) {
  await expect.poll(() => diagnosisOf(id), PATIENT).toEqual([{ code, message: expect.stringMatching(words) }]);
}

beforeAll(async () => {
  [deck, mysql] = await Promise.all([openDeck(), startMysql({ args: REAL_READYSET ? ["--log-bin"] : [] })]);
  await mysql.query("CREATE TABLE followed (id INT PRIMARY KEY, v INT)", "INSERT INTO followed VALUES (1, 1)");
  const backends = [mysql];
  const starting = {
    main: startProxysql({ backends }),
    // Cases that count a whole node's stores, fill it or restart it get one each.
    rules: startProxysql({ backends }),
    narrow: startProxysql({ backends, variables: { "mysql-threshold_resultset_size": "1024" } }),
    small: startProxysql({ backends, variables: { "mysql-query_cache_size_MB": "1" } }),
    draining: startProxysql({ backends, variables: { "mysql-query_cache_size_MB": "2" } }),
    shaky: startProxysql({ backends }),
    ready: startReadyset({ backend: mysql }),
    ...(REAL_READYSET && { deep: startReadyset({ backend: mysql, mode: "deep" }) }),
  };
  deck.startControl();
  await deck.connect("shop", "db", "mysql", mysql.monitorUrl);
  await Promise.all(
    Object.entries(starting).map(async ([node, start]) => {
      const proxy = await start;
      proxies[node] = proxy;
      const engine = proxy.adminUrl ? "proxysql" : "readyset";
      await deck.connect(node === "deep" ? node : "shop", node, engine, proxy.adminUrl ?? proxy.url);
    }),
  );
});

afterAll(async () => {
  stopping.abort();
  await Promise.allSettled(callers);
  await deck?.close();
  await Promise.all([...Object.values(proxies), mysql].map((server) => server?.stop()));
});

const CASES = {
  async "prepared-statements"() {
    const id = await cached("main", "prepared_rows");
    keepCalling(urlOf("main"), (connection) => connection.execute(select("prepared_rows", "?"), [1]));
    await expectCause(id, "prepared-statements", /never caches.*prepare on the client side/);
  },

  async "keys-rarely-repeat: scattered values"() {
    const id = await cached("main", "scattered", { ttl: "2s" });
    keepCalling(
      urlOf("main"),
      sending((n) => select("scattered", n)),
    );
    await expectCause(id, "keys-rarely-repeat", /values that no earlier one had/);
  },

  async "keys-rarely-repeat: a comment that starts to change, and then stops"() {
    const id = await cached("main", "commented");
    let traced = false;
    keepCalling(
      urlOf("main"),
      sending((n) => `/* trace=secret${traced ? n : 0} */ ${select("commented")}`),
    );
    await well(id);
    traced = true;
    await expectCause(id, "keys-rarely-repeat", /only in a comment/);
    expect(JSON.stringify(await diagnosisOf(id))).not.toContain("secret");
    traced = false;
    await expect.poll(() => diagnosisOf(id), PATIENT).toEqual([]);
  },

  async "ttl-too-short"() {
    const id = await cached("main", "brief", { ttl: "200ms" });
    keepCalling(
      urlOf("main"),
      sending((n) => select("brief", n % 20)),
    );
    await expectCause(id, "ttl-too-short", /come back .* the TTL is 200ms/);
  },

  async "not-stored: a warning"() {
    const sql = "SELECT v / 0 FROM warning_rows WHERE id = 1";
    const id = await cached("main", "warning_rows", { sql });
    keepCalling(
      urlOf("main"),
      sending(() => sql),
    );
    await expectCause(id, "not-stored", /raised a warning.*handle_warnings/);
  },

  async "not-stored: a large result"() {
    const sql = "SELECT REPEAT(v, 400) FROM large_rows";
    const id = await cached("narrow", "large_rows", { sql });
    await mysql.query(`INSERT INTO large_rows VALUES ${Array.from({ length: 100 }, (_, n) => `(${n + 2}, 1)`)}`);
    keepCalling(
      urlOf("narrow"),
      sending(() => sql),
      { everyMs: 80 },
    );
    await expectCause(id, "not-stored", /101 rows each.*their size.*threshold_resultset_size/);
  },

  async "rule-overridden: a later rule, a chain and a rewrite"() {
    const rewritten = await cached("rules", "rewritten");
    const later = await cached("rules", "later");
    const chained = await cached("rules", "chained");
    await byHand(
      "rules",
      `INSERT INTO mysql_query_rules (rule_id,active,digest,match_pattern,replace_pattern,cache_ttl,flagOUT) VALUES
       (7,1,'${await digestOf(later)}',NULL,NULL,1,NULL), (-2147483000,1,'${await digestOf(chained)}',NULL,NULL,NULL,3),
       (8,1,NULL,'old_name','rewritten',NULL,NULL)`,
    );
    for (const table of ["later", "chained", "old_name"])
      keepCalling(
        urlOf("rules"),
        sending(() => select(table)),
      );
    await expectCause(later, "rule-overridden", /\(ours\) sets the TTL to 5s; then rule 7 sets the TTL to 1ms/);
    await expectCause(chained, "rule-overridden", /never reached.*rule -2147483000 jumps to chain 3/);
    await expectCause(rewritten, "rule-overridden", /has matched nothing; then rule 8 rewrites/);
  },

  async "query-changed, and the cache is moved"() {
    const id = await cached("main", "reshaped", { ttl: "7s" });
    let sql = select("reshaped");
    keepCalling(
      urlOf("main"),
      sending(() => sql),
    );
    await serving(id);
    sql = "SELECT id, v, v AS w FROM reshaped WHERE id = 1";
    await expectCause(id, "query-changed", /AS w.*Move the cache/);

    const { successorId } = await deck.api.advisor.advice({ id });
    await deck.api.caches.pause({ id });
    await deck.api.advisor.move({ id, to: successorId });
    expect(await deck.api.caches.get({ id: successorId })).toMatchObject({ wanted: "paused" });
    await deck.api.caches.resume({ id: successorId });
    await serving(successorId);
    expect(await deck.api.caches.get({ id: successorId })).toMatchObject({ ttlMs: 7000 });
    await expect(deck.api.caches.get({ id })).rejects.toThrow(/has no cache/);
  },

  async "memory-pressure"() {
    const sql = (n) => `SELECT REPEAT(v, 9000), ${n % 200} FROM bulky`;
    const id = await cached("small", "bulky", { sql: sql(0), ttl: "5m" });
    keepCalling(urlOf("small"), (connection, n) =>
      Promise.all([0, 1, 2, 3].map((part) => connection.query(sql(n * 4 + part)))),
    );
    await expectCause(id, "memory-pressure", /limit of 1 MB.*evicted/);
  },

  async "purged-early"() {
    const id = await cached("draining", "purged_rows");
    const rival = await connectTo(urlOf("draining"));
    // Two calls that miss together store two results, and the purge of the first takes the second.
    const stop = keepCalling(
      urlOf("draining"),
      async (connection) => {
        for (let key = 0; key < 12; key++) {
          await Promise.all([connection, rival].map((each) => each.query(select("purged_rows", key))));
        }
        await connection.query(select("purged_rows", 11));
      },
      { everyMs: 1000 },
    );
    await expectCause(id, "purged-early", /stored within the TTL. draining is purging.*Raise the size/);
    await stop();
    rival.destroy();
  },

  async "bypassed: transactions"() {
    const id = await cached("ready", "in_transaction");
    keepCalling(
      urlOf("ready"),
      sending(() => select("in_transaction")),
      { setUp: ["BEGIN"] },
    );
    await expectCause(id, "bypassed", /ran inside a transaction/);
  },

  async "bypassed: a SET"() {
    const id = await cached("ready", "after_set");
    keepCalling(
      urlOf("ready"),
      sending(() => select("after_set")),
      { setUp: ["SET time_zone = '+09:00'"] },
    );
    await expectCause(id, "bypassed", /not in transactions.*SET/);
  },

  async "missing-on-node"() {
    const id = await cached("narrow", "deleted");
    await byHand("narrow", `DELETE FROM mysql_query_rules WHERE digest = '${await digestOf(id)}'`);
    await expectCause(id, "missing-on-node", /^narrow: /);
  },

  async "node-restarted"() {
    const id = await cached("shaky", "warm", { ttl: "5m" });
    // So many that filling up again outlasts the slowest reconnection.
    const keys = 1500;
    await runSql(urlOf("shaky"), ...Array.from({ length: keys }, (_, n) => select("warm", n)));
    let calls = 0;
    keepCalling(
      urlOf("shaky"),
      sending(() => select("warm", calls++ % keys)),
    );
    await expect.poll(() => calls, PATIENT).toBeGreaterThan(75);
    await well(id);
    await proxies.shaky.restart();
    await expectCause(id, "node-restarted", /shaky restarted .* ago with an empty cache/);
  },

  async "account-not-covered"() {
    const id = await cached("main", "shared_rows");
    keepCalling(
      urlOf("main", "backoffice"),
      sending(() => select("shared_rows")),
    );
    await expectCause(id, "account-not-covered", /does not cover: backoffice/);
  },

  async "no-traffic, and it is listed for removal"() {
    const id = await cached("main", "idle");
    await expectCause(id, "no-traffic", /No proxy has seen this query/);
    const listed = async () => (await deck.api.advisor.unprofitable({ name: "shop", over: "10s" })).items;
    await expect.poll(listed, PATIENT).toContainEqual(expect.objectContaining({ id, calls: 0 }));
  },

  async "unexplained, when nothing fits"() {
    const id = await cached("rules", "hinted", { ttl: "2s" });
    keepCalling(
      urlOf("rules"),
      sending(() => `/* cache_ttl=0 */ ${select("hinted")}`),
    );
    // A rewriting rule on this node is no suspect, because ours is matching.
    await expectCause(id, "unexplained", /fits no known cause.*cache hint/);
  },

  async "nothing, for a cache that serves"() {
    const id = await cached("main", "healthy", { ttl: "1m" });
    keepCalling(
      urlOf("main"),
      sending((n) => select("healthy", n % 2)),
    );
    await well(id);
    const untilMs = Date.now() + 12_000;
    const seen = [];
    for (; Date.now() < untilMs; await sleep(PATIENT.interval)) seen.push(...(await diagnosisOf(id)));
    expect(seen).toEqual([]);
    const { items } = await deck.api.advisor.unprofitable({ name: "shop", over: "10s" });
    expect(items.map((item) => item.id)).not.toContain(id);
  },
};

describe("a cache that is not hitting is diagnosed as", () => {
  // Started together, since Vitest runs only five concurrent tests at a time.
  const running = {};
  beforeAll(async () => {
    await runSql(urlOf("main"), ...repeat("SELECT 1", 100));
    await deck.queryId("shop", "SELECT ?");
    for (const [name, run] of Object.entries(CASES)) {
      running[name] = run();
      running[name].catch(() => {});
    }
  });
  test.each(Object.keys(CASES))("%s", (name) => running[name], 240_000);

  // The stand-in has no deep caches.
  test.runIf(REAL_READYSET)("replication-stopped", async () => {
    await expect
      .poll(
        async () =>
          (await deck.store.prisma.node.findFirst({ where: { cluster: { name: "deep" } } })).profile.replication.state,
        PATIENT,
      )
      .toBe("running");
    await runSql(proxies.deep.url, select("followed"));
    const id = await deck.queryId("deep", "followed");
    await deck.api.caches.set({ id, kind: "deep", accept: ["shared-across-users"] });
    await expect.poll(async () => (await deck.api.caches.get({ id })).state, PATIENT).toBe("warming");
    keepCalling(
      proxies.deep.url,
      sending(() => select("followed")),
    );
    await proxies.deep.query("ALTER READYSET STOP REPLICATION");
    await expectCause(id, "replication-stopped", /stopped following the binlog/);
  });
});
