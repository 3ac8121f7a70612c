import { describe, expect, test } from "vitest";
import { explainChoice, rankOptions } from "./options.ts";
import { RefusedError } from "./refusal.ts";
import { checkSpec, specFor } from "./request.ts";

const SERVES_ALL = { kinds: ["ttl"], minTtlMs: 1, maxTtlMs: 60_000, cachesPrepared: false, cachesInTransactions: true };
const BYPASSES = { ...SERVES_ALL, refreshes: true, cachesPrepared: true, cachesInTransactions: false };
const RANDOM = { code: "random", verdict: "caution", message: "It calls RAND()." };
const IN_TRANSACTION = { code: "in-transaction", verdict: "unsafe", message: "It runs in a transaction." };

const variant = (account, reasons = [], more = {}) => ({
  digest: "d",
  schema: "shop",
  account,
  text: "SELECT ?",
  reasons,
  prepared: false,
  unsupported: null,
  ...more,
});
const proxysql = (...variants) => ({
  engine: "proxysql",
  product: "ProxySQL",
  kind: "ttl",
  traits: SERVES_ALL,
  variants,
});
const readyset = (...variants) => ({
  engine: "readyset",
  product: "Readyset",
  kind: "ttl",
  traits: BYPASSES,
  variants,
});
const node = (id, engine, traits) => ({ id, name: `n${id}`, engine, poolId: null, links: [], profile: { traits } });

function setting(evidence, acceptedByAccount = new Map()) {
  const accounts = evidence.flatMap(({ variants }) => variants.flatMap(({ account }) => account ?? []));
  const nodes = [node(1, "proxysql", SERVES_ALL), node(2, "proxysql", SERVES_ALL), node(3, "readyset", BYPASSES)];
  return { options: rankOptions(evidence), accounts, acceptedByAccount, nodes };
}

function decide(request, where, current = null) {
  const spec = specFor(request, current, where, 0);
  return { spec, covered: checkSpec(spec, where, request.accounts).covered.map(({ account }) => account) };
}

describe("the engine that one click takes", () => {
  test("is the one that caches prepared statements, and it says so", () => {
    const options = rankOptions([proxysql(variant("app", [], { prepared: true })), readyset(variant(null, [RANDOM]))]);
    expect(options[0].engine).toBe("readyset");
    expect(explainChoice(options)).toContain("ProxySQL does not cache prepared statements");
  });

  test("is the one that stays out of transactions", () => {
    const options = rankOptions([
      { ...proxysql(variant("app", [IN_TRANSACTION])), seenInTransaction: true },
      { ...readyset(variant(null)), seenInTransaction: true },
    ]);
    expect(explainChoice(options)).toBe("Uses Readyset. On ProxySQL: It runs in a transaction.");
  });

  test("makes a TTL cache, never a deep one", () => {
    const options = rankOptions([{ ...readyset(variant(null)), kind: "deep" }, readyset(variant(null))]);
    expect(options.map(({ kind }) => kind)).toEqual(["ttl", "deep"]);
  });
});

describe("a request", () => {
  const plain = setting([proxysql(variant("app"))]);

  test("defaults to 5 s, the accounts seen and every node", () => {
    expect(decide({}, plain).spec).toMatchObject({ ttlMs: 5000, accounts: ["app"], nodeIds: [], wanted: "on" });
  });

  test("covers the safe accounts and leaves out the rest, unless they were asked for by name", () => {
    const mixed = setting([proxysql(variant("app"), variant("checkout", [IN_TRANSACTION]))]);
    expect(decide({}, mixed).covered).toEqual(["app"]);
    expect(() => decide({ accounts: ["app", "checkout"] }, mixed)).toThrow(RefusedError);
  });

  test("needs each caution accepted, by the caller or for the account", () => {
    const evidence = [proxysql(variant("app", [RANDOM]))];
    expect(() => decide({ accept: ["time-dependent"] }, setting(evidence))).toThrow(/\(random\)/);
    expect(decide({ accept: ["random"] }, setting(evidence)).covered).toEqual(["app"]);
    expect(decide({}, setting(evidence, new Map([["app", ["random"]]]))).covered).toEqual(["app"]);
  });

  test("cannot accept an unsafe reason", () => {
    const unsafe = setting([proxysql(variant("app", [IN_TRANSACTION]))], new Map([["app", ["in-transaction"]]]));
    expect(() => decide({ accept: ["in-transaction"] }, unsafe)).toThrow(RefusedError);
  });

  test("retunes without resuming, widening or taking in a new account", () => {
    const current = { ...decide({ nodes: ["n2"] }, plain).spec, wanted: "paused" };
    const later = setting([proxysql(variant("app"), variant("newcomer"))]);
    expect(decide({ ttlMs: 9000 }, later, current).spec).toEqual({ ...current, ttlMs: 9000 });
  });

  test("after a removal starts afresh, with nothing accepted", () => {
    const caution = setting([proxysql(variant("app", [RANDOM]))]);
    const removed = { ...decide({ accept: ["random"] }, caution).spec, wanted: "removed" };
    expect(() => decide({}, caution, removed)).toThrow(RefusedError);
  });

  test.each([
    [{ ttlMs: 0 }, /takes a TTL from 1ms to 1m/],
    [{ ttlMs: 60_001 }, /takes a TTL/],
    [{ refreshMs: 1000 }, /no refresh/],
    [{ nodes: ["nope"] }, /no node named nope/],
    [{ nodes: ["n1", "n3"] }, /one engine/],
    [{ accounts: ["nobody"] }, /has not sent/],
    [{ accounts: [] }, /at least one/],
    [{ engine: "readyset" }, /has seen this query/],
    [{ kind: "deep" }, /offers deep caches/],
  ])("%j is refused with the cause", (request, message) => {
    expect(() => decide(request, plain)).toThrow(message);
  });
});
