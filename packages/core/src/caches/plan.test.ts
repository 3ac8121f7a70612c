import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { changesFor, planCache } from "./plan.ts";

const rule = (digest, more = {}) => ({
  cacheId: 1,
  digest,
  schema: "shop",
  account: "app",
  text: "SELECT ?",
  kind: "ttl",
  ttlMs: 5000,
  refreshMs: null,
  ...more,
});
const held = (digest, more = {}) => ({
  ...rule(digest),
  ref: `r-${digest}`,
  status: "live",
  tampered: null,
  adoptable: false,
  ...more,
});
const input = (rules, confirmed = null, more = {}) => ({
  cacheId: 1,
  revision: 1,
  rules,
  adoptRefs: [],
  confirmed: confirmed && { state: "live", revision: 1, rules: confirmed },
  ...more,
});
const actions = ({ changes }) => changes.map(({ action }) => action);

describe("planning", () => {
  test("a node that holds what is wanted gets no change", () => {
    expect(planCache(input([rule("a")], [held("a")]), [held("a")])).toEqual({ changes: [], drift: null });
  });

  test("a new TTL updates the rule in place", () => {
    const plan = planCache(input([rule("a", { ttlMs: 9 })], [held("a")], { revision: 2 }), [held("a")]);
    expect(plan.changes).toEqual([{ action: "update", ref: "r-a", rule: rule("a", { ttlMs: 9 }) }]);
  });

  test("other people's rules and other caches' rules are never touched", () => {
    const others = [held("a", { cacheId: null, adoptable: true }), held("b", { cacheId: 2 })];
    expect(actions(planCache(input([]), others))).toEqual([]);
    expect(actions(planCache(input([rule("a")]), others))).toEqual(["create"]);
  });

  test("a foreign rule is adopted only when asked for, and only the first time", () => {
    const foreign = [held("a", { cacheId: null, adoptable: true })];
    expect(actions(planCache(input([rule("a")], null, { adoptRefs: ["r-a"] }), foreign))).toEqual(["adopt"]);
    expect(changesFor(input([rule("a")], [held("a")], { adoptRefs: ["r-a"] }), foreign)[0].action).toBe("create");
  });

  test("a foreign rule for every account is adopted once, and the other accounts get their own", () => {
    const foreign = [held("a", { cacheId: null, account: null, schema: null, adoptable: true })];
    const rules = [rule("a"), rule("a", { account: "other" })];
    expect(actions(planCache(input(rules, null, { adoptRefs: ["r-a"] }), foreign))).toEqual(["adopt", "create"]);
  });

  test("a retired cache counts as absent", () => {
    const retired = [held("a", { status: "retired", ttlMs: 0 })];
    expect(actions(planCache(input([]), retired))).toEqual([]);
    expect(actions(planCache(input([rule("a")]), retired))).toEqual(["create"]);
  });

  test("carrying out a plan always leaves nothing to do", () => {
    const shape = fc.record({ digest: fc.constantFrom("a", "b", "c"), ttlMs: fc.constantFrom(1, 2) });
    fc.assert(
      fc.property(fc.uniqueArray(shape, { selector: (each) => each.digest }), fc.array(shape), (wanted, found) => {
        const rules = wanted.map((each) => rule(each.digest, each));
        let node = found.map((each, index) => held(each.digest, { ...each, ref: `${index}` }));
        for (const change of changesFor(input(rules), node)) {
          node = node.filter(({ ref }) => ref !== change.ref);
          if (change.rule) node.push(held(change.rule.digest, change.rule));
        }
        expect(node).toHaveLength(rules.length);
        expect(changesFor(input(rules), node)).toEqual([]);
      }),
      { seed: 1 },
    );
  });
});

describe("drift", () => {
  test.each([
    ["deleted", []],
    ["given another TTL", [held("a", { ttlMs: 60_000 })]],
    ["given to another account", [held("a", { account: "other", tampered: "Its account differs." })]],
    ["edited elsewhere", [held("a", { tampered: "Its apply flag is set." })]],
  ])("a rule %s by hand is held", (_, observed) => {
    expect(planCache(input([rule("a")], [held("a")]), observed)).toEqual({
      changes: [],
      drift: expect.stringContaining("by hand"),
    });
  });

  test("what a restart lost is put back", () => {
    expect(actions(planCache(input([rule("a")], null), []))).toEqual(["create"]);
  });

  test("a retune does not slip past drift that is being held", () => {
    const confirmed = { state: "drift", revision: 1, rules: [held("a")] };
    expect(planCache(input([rule("a", { ttlMs: 9 })], null, { confirmed, revision: 2 }), []).drift).not.toBeNull();
  });

  test("a change that was applied but not recorded is not drift", () => {
    const plan = planCache(input([rule("a", { ttlMs: 3 })], [held("a")], { revision: 3 }), [held("a", { ttlMs: 2 })]);
    expect(actions(plan)).toEqual(["update"]);
  });

  test("a withdrawal removes even a rule that was edited", () => {
    expect(actions(planCache(input([], [held("a")]), [held("a", { tampered: "x" })]))).toEqual(["remove"]);
  });

  test("a variant that turned unsafe is removed while drift on another is held", () => {
    const plan = planCache(input([rule("a")], [held("a"), held("b")]), [held("b", { tampered: "x" })]);
    expect(plan.changes).toEqual([{ action: "remove", ref: "r-b" }]);
  });
});
