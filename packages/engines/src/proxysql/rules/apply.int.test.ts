import type { CacheRule, RuleChange } from "@cachedeck/core/caches/rule";
import { runSql } from "@cachedeck/lab/servers/client";
import type { MysqlServer } from "@cachedeck/lab/servers/mysql";
import { type ProxysqlServer, startProxysql } from "@cachedeck/lab/servers/proxysql";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import {
  Collector,
  lookup,
  mustApply,
  OPTIONS,
  ruleFor,
  ruleOn,
  startItems,
  targetOf,
} from "../../contract/harness.ts";
import type { ProxyConnection } from "../../engine.ts";
import { openSession, type Session } from "../../wire/session.ts";
import { Peers } from "../cluster.ts";
import { connectProxysql } from "../connect.ts";
import { quote } from "../quote.ts";
import { readVariables } from "../variables.ts";
import { RuleBatch } from "./apply.ts";
import spellings from "./fixtures/spellings.json" with { type: "json" };
import { buildGuard } from "./guard.ts";

const LOAD = "LOAD MYSQL QUERY RULES TO RUNTIME";
const SAVE = "SAVE MYSQL QUERY RULES TO DISK";
const INSERT = "INSERT INTO mysql_query_rules";

let mysql: MysqlServer;
let server: ProxysqlServer;
let proxy: ProxyConnection;
let admin: Session;
let collector: Collector;

beforeAll(async () => {
  mysql = await startItems();
  server = await startProxysql({ backends: [mysql], readWriteSplit: true });
  proxy = await connectProxysql(targetOf(server.adminUrl), OPTIONS);
  admin = await openSession(targetOf(server.adminUrl), OPTIONS);
  collector = new Collector(proxy);
  await collector.poll();
});
afterAll(async () => {
  await Promise.all([proxy.close(), admin.close()]);
  await Promise.all([server.stop(), mysql.stop()]);
});
beforeEach(clearRules);

function clearRules() {
  return server.admin(
    "DELETE FROM mysql_query_rules WHERE rule_id NOT IN (100,200)",
    "DELETE FROM mysql_query_rules_fast_routing",
    "UPDATE mysql_query_rules SET apply=1,active=1",
    LOAD,
    SAVE,
  );
}

const call = (sql: string, times = 1) => runSql(server.clientUrl, ...Array(times).fill(sql));
const create = (rule: CacheRule): RuleChange => ({ action: "create", rule });
const rulesIn = (table: string) =>
  admin.queryArrays(`SELECT rule_id,active,cache_ttl,comment FROM ${table} ORDER BY rule_id`);
const setVariable = (name: string, value: string) =>
  server.admin(
    `UPDATE global_variables SET variable_value='${value}' WHERE variable_name='${name}'`,
    "LOAD MYSQL VARIABLES TO RUNTIME",
  );

function madeUp(cacheId: number): CacheRule {
  const variant = { digest: `0x${String(cacheId).padStart(16, "A")}`, schema: "shop", account: "app" };
  return { ...variant, cacheId, text: lookup("x", "?"), kind: "ttl", ttlMs: 5000, refreshMs: null };
}

async function seen(label: string) {
  await call(lookup(label));
  return ruleFor(await collector.variant(label));
}

async function routesOf({ digest }: CacheRule) {
  await collector.poll();
  return new Set(collector.deltas.filter((delta) => delta.digest === digest).map(({ route }) => route));
}

/** Applies through a session that calls `before` ahead of each statement that writes. */
function applyWith(changes: RuleChange[], before: (sql: string) => unknown) {
  const session: Session = {
    serverVersion: "",
    encrypted: false,
    query: (sql) => admin.query(sql),
    queryArrays: (sql) => admin.queryArrays(sql),
    execute: async (sql) => {
      await before(sql);
      return admin.execute(sql);
    },
    close: async () => {},
  };
  return new RuleBatch(session, new Peers(targetOf(server.adminUrl), 1000), OPTIONS.installationId, {}).apply(changes);
}

describe("connecting", () => {
  test("names the client port, with either kind of account", async () => {
    await expect(connectProxysql(targetOf(server.clientUrl), OPTIONS)).rejects.toMatchObject({
      problem: { code: "client-port" },
    });
    const misdirected = { ...targetOf(server.adminUrl), port: server.clientPort };
    await expect(connectProxysql(misdirected, OPTIONS)).rejects.toThrow("admin port");
  });

  test("a statistics account is enough to observe, and only that", async () => {
    const target = targetOf(server.statsUrl);
    await expect(connectProxysql(target, OPTIONS)).rejects.toMatchObject({ problem: { code: "stats-account" } });
    const observer = new Collector(await connectProxysql(target, { ...OPTIONS, observeOnly: true }));
    await observer.poll();
    await call(lookup("watched"), 3);
    expect(await observer.tally((await observer.variant("watched")).digest)).toMatchObject({ misses: 3 });
    expect((await observer.connection.readProfile()).routes.map(({ id }) => id)).toEqual(["10", "20"]);
    await observer.connection.close();
  });

  test("the profile shows where misses go", async () => {
    expect((await proxy.readProfile()).routes).toMatchObject([
      { label: "Hostgroup 10 (writers)", servers: [{ port: mysql.port, engine: "mysql" }] },
      { label: "Hostgroup 20 (readers)", servers: [{ port: mysql.port }] },
    ]);
  });

  test("the profile follows a load of servers or users at once", async () => {
    await proxy.readProfile();
    await server.admin(
      `INSERT INTO mysql_servers (hostgroup_id,hostname,port,comment) VALUES (30,'127.0.0.1',${mysql.port},'Readyset')`,
      "LOAD MYSQL SERVERS TO RUNTIME",
    );
    expect((await proxy.readProfile()).routes.at(-1)).toMatchObject({ id: "30", servers: [{ engine: "readyset" }] });
    await server.admin("UPDATE mysql_users SET fast_forward=1 WHERE username='mobile'", "LOAD MYSQL USERS TO RUNTIME");
    expect((await proxy.readProfile()).limits).toMatchObject([{ message: expect.stringContaining("mobile") }]);
  });

  test("a read-only proxy blocks every write", async () => {
    await server.admin("PROXYSQL READONLY");
    const result = await proxy.apply([create(madeUp(1))]);
    const { writeBlock } = await proxy.readProfile();
    await server.admin("PROXYSQL READWRITE");
    expect(result).toMatchObject({ statements: [], blocked: { code: "read-only" } });
    expect(writeBlock?.code).toBe("read-only");
  });
});

describe("routing", () => {
  test("misses still reach the reader hostgroup, and a blocking rule still blocks", async () => {
    const rule = await seen("routed");
    await mustApply(proxy, create(rule));
    await call(lookup("routed"), 3);
    expect(await routesOf(rule)).toEqual(new Set(["20", null]));
    await server.admin(
      `${INSERT} (rule_id,active,match_digest,error_msg,apply) VALUES (1,1,'routed','Not allowed',1)`,
      LOAD,
    );
    await expect(call(lookup("routed"))).rejects.toThrow("Not allowed");
  });

  test.each([
    { apply: 0, route: "10" },
    { apply: 1, route: "20" },
  ])("fast routing is as it was when the last rule has apply=$apply", async ({ apply, route }) => {
    await server.admin(
      `UPDATE mysql_query_rules SET apply=${apply}`,
      "INSERT INTO mysql_query_rules_fast_routing VALUES ('app','shop',0,10,'')",
      LOAD,
      SAVE,
    );
    const rule = await seen(`fast${apply}`);
    await mustApply(proxy, create(rule));
    await call(lookup(`fast${apply}`), 2);
    expect(await routesOf(rule)).toEqual(new Set([route, null]));
  });

  test("our rule goes ahead of a negative one that ends the walk", async () => {
    await server.admin(`${INSERT} (rule_id,active,destination_hostgroup,apply) VALUES (-5000,1,10,1)`, LOAD, SAVE);
    const rule = await seen("ahead");
    await mustApply(proxy, create(rule));
    await call(lookup("ahead"), 2);
    expect(await routesOf(rule)).toEqual(new Set(["10", null]));
  });

  test("a rule that hides later ones from its query cannot be adopted", async () => {
    const rule = madeUp(1);
    await server.admin(
      `${INSERT} (rule_id,active,digest,cache_ttl,apply) VALUES (5,1,'${rule.digest}',5000,1)`,
      LOAD,
      SAVE,
    );
    expect(await ruleOn(proxy, rule.digest)).toMatchObject({ adoptable: false });
    expect((await proxy.apply([{ action: "adopt", ref: "5", rule }])).failures).toMatchObject([
      { problem: { code: "not-adoptable" } },
    ]);
  });

  test("a later pattern with a longer TTL refuses the cache, since it would win", async () => {
    await server.admin(
      `${INSERT} (rule_id,active,match_digest,cache_ttl) VALUES (5,1,'^SELECT qty',60000)`,
      LOAD,
      SAVE,
    );
    const elsewhere = { ...madeUp(2), text: "SELECT name FROM items" };
    const { failures } = await proxy.apply([create(madeUp(1)), create(elsewhere)]);
    expect(failures).toMatchObject([{ change: { rule: { cacheId: 1 } }, problem: { code: "overruled" } }]);
  });
});

describe("writing", () => {
  test("a batch takes one LOAD and one SAVE", async () => {
    const { statements } = await mustApply(
      proxy,
      ...Array.from({ length: 250 }, (_, index) => create(madeUp(index + 1))),
    );
    expect(statements.filter((statement) => !statement.startsWith(INSERT))).toEqual([LOAD, SAVE]);
    expect(await proxy.listRules()).toHaveLength(250);
    expect(await rulesIn("disk.mysql_query_rules")).toEqual(await rulesIn("runtime_mysql_query_rules"));
  });

  test("outside text is stored as it is, and wipes no statistics", async () => {
    const { digest } = await seen("survivor");
    const names = { account: "x' OR 1=1 -- \\ 🛒", schema: "stats_mysql_query_digest_reset SET NAMES" };
    await mustApply(proxy, create({ ...madeUp(1), ...names }), create({ ...madeUp(2), account: "007", schema: "42" }));
    expect(await ruleOn(proxy, madeUp(1).digest)).toMatchObject({ ...names, tampered: null });
    expect(await ruleOn(proxy, madeUp(2).digest)).toMatchObject({ account: "007", schema: "42", tampered: null });
    expect(await server.admin(`SELECT 1 FROM stats_mysql_query_digest WHERE digest='${digest}'`)).toHaveLength(1);
  });

  test("a statement cut at the digest limit is flagged and refused", async () => {
    await call(`SELECT qty AS lengthy, ${"name, ".repeat(500)} id FROM items`);
    const variant = await collector.variant("lengthy");
    expect(variant.truncated).toBe(true);
    expect((await proxy.apply([create(ruleFor(variant))])).failures).toHaveLength(1);
  });

  test("a rule that loads wrongly is withdrawn", async () => {
    const result = await applyWith([create(madeUp(1))], async (sql) => {
      if (sql === LOAD) await server.admin("UPDATE mysql_query_rules SET digest='zzz' WHERE rule_id<0 AND active=1");
    });
    expect(result.failures).toMatchObject([{ problem: { code: "read-back" } }]);
    expect(await rulesIn("disk.mysql_query_rules")).toHaveLength(2);
    expect(await proxy.listRules()).toEqual([]);
  });
});

describe("someone else's work", () => {
  test.each([
    [
      "a new rule",
      `${INSERT} (rule_id,active,error_msg) VALUES (7,1,'draft')`,
      'Rule 7 added: active=1, error_msg="draft"',
    ],
    ["a deactivated rule", "UPDATE mysql_query_rules SET active=0 WHERE rule_id=100", "Rule 100 changed: active=0"],
    [
      "a fast route",
      "INSERT INTO mysql_query_rules_fast_routing VALUES ('app','shop',0,10,'')",
      "to hostgroup 10 added",
    ],
    ["our rule deactivated", "UPDATE mysql_query_rules SET active=0 WHERE rule_id<0", "Rule -1001 changed: active=0"],
    ["our rule retuned", "UPDATE mysql_query_rules SET cache_ttl=9 WHERE rule_id<0", "Rule -1001 changed: cache_ttl=9"],
    ["our rule deleted", "DELETE FROM mysql_query_rules WHERE rule_id<0", "Rule -1001 deleted"],
  ])("%s, not loaded, blocks until a person agrees to publish it", async (_, edit, shown) => {
    await mustApply(proxy, create(madeUp(1)));
    await server.admin(edit);
    const before = [await rulesIn("mysql_query_rules"), await rulesIn("runtime_mysql_query_rules")];
    const { blocked, statements } = await proxy.apply([create(madeUp(2))]);
    expect(blocked).toMatchObject({ code: "pending-edits", edits: [expect.stringContaining(shown)] });
    expect(statements).toEqual([]);
    expect((await proxy.apply([])).statements).toEqual([]);
    expect([await rulesIn("mysql_query_rules"), await rulesIn("runtime_mysql_query_rules")]).toEqual(before);
    expect(await proxy.apply([create(madeUp(2))], { override: blocked?.edits })).toMatchObject({
      blocked: null,
      failures: [],
    });
    expect(await ruleOn(proxy, madeUp(2).digest)).toMatchObject({ cacheId: 2 });
  });

  test("an override covers only the edit that was shown", async () => {
    await server.admin(`${INSERT} (rule_id,active,delay) VALUES (7,1,1)`);
    const { blocked } = await proxy.apply([create(madeUp(1))]);
    await server.admin("UPDATE mysql_query_rules SET delay=9000 WHERE rule_id=7");
    expect((await proxy.apply([create(madeUp(1))], { override: blocked?.edits })).blocked?.edits).toEqual([
      "Not loaded: Rule 7 added: active=1, delay=9000",
    ]);
  });

  test("a rule that is loaded and not saved blocks too", async () => {
    await server.admin(`${INSERT} (rule_id,active,delay) VALUES (7,1,1)`, LOAD);
    expect((await proxy.apply([create(madeUp(1))])).blocked?.code).toBe("unsaved-edits");
  });

  test("inactive rules, and spellings that the runtime table rewrites, are no edits", async () => {
    await server.admin(
      `${INSERT} (rule_id,active,digest,re_modifiers,destination_hostgroup) VALUES (7,1,'0xabc','global,caseless',-1),(8,1,'zzz',NULL,NULL),(9,0,NULL,'',10)`,
      LOAD,
      SAVE,
    );
    await mustApply(proxy, create(madeUp(1)));
    expect(await server.admin("SELECT 1 FROM disk.mysql_query_rules WHERE rule_id=9")).toHaveLength(1);
  });

  test("an edit begun while we write stops the load, and our rows are taken back", async () => {
    const { blocked } = await applyWith([create(madeUp(1))], async (sql) => {
      if (sql.startsWith(INSERT)) await server.admin(`${INSERT} (rule_id,active) VALUES (7,1)`);
    });
    expect(blocked?.code).toBe("pending-edits");
    expect((await rulesIn("mysql_query_rules")).map(([id]) => id)).toEqual(["7", "100", "200"]);
    expect(await rulesIn("runtime_mysql_query_rules")).toHaveLength(2);
  });

  test("re-creating a rule that was deactivated by hand reuses its row", async () => {
    await mustApply(proxy, create(madeUp(1)));
    await server.admin("UPDATE mysql_query_rules SET active=0 WHERE rule_id<0", LOAD);
    expect(await proxy.listRules()).toEqual([]);
    await mustApply(proxy, create(madeUp(1)));
    expect(await rulesIn("mysql_query_rules")).toHaveLength(3);
    expect(await proxy.listRules()).toMatchObject([{ tampered: null }]);
  });
});

test("a batch cut short before any one statement is finished or undone as a whole, and never blocks", async () => {
  const changes: RuleChange[] = [
    { action: "update", ref: "-1001", rule: { ...madeUp(1), ttlMs: 1000 } },
    { action: "remove", ref: "-1002" },
    { action: "release", ref: "-1003" },
    { action: "adopt", ref: "5", rule: madeUp(4) },
    create(madeUp(5)),
  ];
  async function arrange() {
    await clearRules();
    await server.admin(
      `${INSERT} (rule_id,active,digest,cache_ttl) VALUES (5,1,'${madeUp(4).digest}',5000)`,
      LOAD,
      SAVE,
    );
    await mustApply(proxy, create(madeUp(1)), create(madeUp(2)), create(madeUp(3)));
    return rulesIn("mysql_query_rules");
  }
  const before = await arrange();
  const { statements } = await mustApply(proxy, ...changes);
  const after = await rulesIn("mysql_query_rules");

  for (const [cut, statement] of statements.entries()) {
    await arrange();
    await expect(applyWith(changes, (sql) => sql === statement && Promise.reject(new Error("cut")))).rejects.toThrow(
      "cut",
    );
    await mustApply(proxy);
    for (const table of ["mysql_query_rules", "runtime_mysql_query_rules", "disk.mysql_query_rules"]) {
      expect(await rulesIn(table), `${table}, cut at ${cut}`).toEqual(cut > statements.indexOf(LOAD) ? after : before);
    }
  }
});

describe("the guard", () => {
  test("keeps a rule to its own statement while digests are off", async () => {
    await mustApply(proxy, create(await seen("narrow")));
    await setVariable("mysql-query_digests", "false");
    // The proxy now compares a leftover value, and skips the digest condition only when that is 0. This is that case.
    await server.admin("UPDATE mysql_query_rules SET digest=NULL WHERE rule_id<0", LOAD);
    const others = [`${lookup("narrow")} FOR UPDATE`, `${lookup("narrow")} /*a*/ OR id = 2 /*b*/`, lookup("another")];
    const hits = async () => (await collector.poll()).counters.hits;
    await hits();
    for (const sql of others) await call(sql, 2);
    const strayHits = await hits();
    await call(lookup("narrow", 7), 2);
    const ownHits = await hits();
    const { hazard } = await proxy.readProfile();
    const result = await proxy.apply([create(madeUp(2)), { action: "remove", ref: "-1001" }]);
    await setVariable("mysql-query_digests", "true");

    expect([strayHits, ownHits, hazard?.code]).toEqual([0, 1, "digests-off"]);
    expect(result.failures).toMatchObject([{ problem: { code: "digests-off" } }]);
    expect(await proxy.listRules()).toEqual([]);
  });

  test.for(["1", "2"])("accepts every spelling of a digest under regex engine %s", async (engine, { skip }) => {
    skip(!server.real, "Only the real server has PCRE, RE2 and the true digest scanner.");
    const list = Array.from({ length: 5000 }, (_, index) => `'it''s (${index})'`).join(" , ");
    const statements = [
      ...spellings.map(({ sql }) => sql),
      "SELECT COUNT(*/* all */), qty - id, -qty FROM items # it's\nWHERE id IN ( -1 ,2,3,4,5,NULL ) ; ",
      `SELECT id FROM items WHERE name IN (${list})`,
      `SELECT id FROM items WHERE name = '${"\\'".repeat(20_000)}' ${"/**/".repeat(2000)}`,
      `SELECT ${"a, ".repeat(950)} b FROM items`,
    ];
    await setVariable("mysql-query_processor_regex", engine);
    const variables = await readVariables(admin);
    await server.admin(
      `${INSERT} (rule_id,active,error_msg) VALUES (1,1,'missed')`,
      `${INSERT} (rule_id,active,error_msg) VALUES (2,0,'matched')`,
    );
    const missed = [];
    for (const sql of statements) {
      await admin.execute("UPDATE mysql_query_rules SET active=0 WHERE rule_id=2");
      await admin.execute(LOAD);
      await admin.execute("TRUNCATE TABLE stats_mysql_query_digest");
      await call(sql).catch(() => {});
      const [[text] = []] = await admin.queryArrays("SELECT digest_text FROM stats_mysql_query_digest");
      await admin.execute(
        `UPDATE mysql_query_rules SET active=1,match_pattern=${quote(buildGuard(text ?? "", variables))} WHERE rule_id=2`,
      );
      await admin.execute(LOAD);
      if ((await call(sql).catch((error) => error.message)) !== "matched") missed.push([sql.slice(0, 200), text]);
    }
    await setVariable("mysql-query_processor_regex", "1");
    expect(missed).toEqual([]);
  });
});

describe("settings", () => {
  const variable = async (table: string, name: string) =>
    (await admin.queryArrays(`SELECT variable_value FROM ${table} WHERE variable_name='${name}'`))[0]?.[0];

  test("a change is loaded and saved, and saves nobody else's variable", async () => {
    await setVariable("mysql-long_query_time", "1234");
    await proxy.changeSetting("mysql-query_cache_size_MB", "64");
    expect((await proxy.readProfile()).settings[0]).toMatchObject({ label: "Cache size", value: "64" });
    expect((await collector.poll()).gauges.cacheLimitBytes).toBe(64 * 2 ** 20);
    expect(await variable("disk.global_variables", "mysql-query_cache_size_MB")).toBe("64");
    expect(await variable("disk.global_variables", "mysql-long_query_time")).not.toBe("1234");
  });

  test("a bad value and a pending variable are refused, without showing its value", async () => {
    const name = "mysql-query_cache_soft_ttl_pct";
    for (const value of ["101", "-1", "", "5' --"])
      await expect(proxy.changeSetting(name, value)).rejects.toThrow("0 to 100");
    await expect(proxy.changeSetting("admin-read_only", "1")).rejects.toThrow("no such setting");
    await server.admin(
      "UPDATE global_variables SET variable_value='hunter2' WHERE variable_name='mysql-monitor_password'",
    );
    const refusal = await proxy.changeSetting(name, "50").catch((error) => error.message);
    expect(refusal).toContain("mysql-monitor_password");
    expect(refusal).not.toContain("hunter2");
    expect(await variable("runtime_global_variables", name)).toBe("0");
  });
});
