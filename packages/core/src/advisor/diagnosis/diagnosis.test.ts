import { describe, expect, test } from "vitest";
import { NO_PULSE, nextPulse } from "./pulse.ts";
import { countRepeats } from "./repeats.ts";
import { findSuccessor } from "./successor.ts";

function troubleAfter(...rounds) {
  const beats = rounds.map(([hits, calls], n) => ({ fromMs: n * 5000, toMs: (n + 1) * 5000, hits, calls }));
  return beats.reduce(nextPulse, NO_PULSE).trouble;
}

describe("a node's pulse", () => {
  test("shows a drop in the round in which it happens", () => {
    expect(troubleAfter([95, 100], [96, 100], [60, 100])).toEqual({ sinceMs: 10_000, rounds: 1 });
  });

  test("is well at a modest but steady hit ratio, noise included", () => {
    expect(troubleAfter([8, 20], [9, 20], [7, 20], [5, 20])).toBeNull();
  });

  test("gathers a slow query's rounds until they hold enough calls", () => {
    expect(troubleAfter([0, 3], [0, 3], [0, 3])).toBeNull();
    expect(troubleAfter([0, 3], [0, 3], [0, 0], [0, 3], [0, 3])).toMatchObject({ sinceMs: 0 });
  });
});

describe("repeats of one key", () => {
  const count = (timesMs, nodes, durationMs = 1) =>
    countRepeats(
      timesMs.map((atMs) => ({ atMs, durationMs, key: 1, bareKey: 1, account: "app" })),
      { ttlMs: 5000, nodes, byAccount: true, byComments: true },
    );

  test("are wasted only when there are more within a TTL than nodes", () => {
    expect(count([0, 100, 200], 3).withinTtl).toBe(0);
    expect(count([0, 100, 200], 2).withinTtl).toBe(1);
  });

  test("are not wasted while the first is still running", () => {
    expect(count([1000, 1100, 1200], 1, 1000).withinTtl).toBe(0);
  });
});

describe("a query's successor", () => {
  const query = (id, text, schema = "shop") => ({ id, schema, text });
  const old = query(1, "SELECT id, name, price FROM products WHERE category_id = ? ORDER BY price");

  test("is the most alike of those on the same tables", () => {
    const candidates = [
      query(2, "SELECT id, name, price, sku, brand FROM products WHERE category_id = ? AND active = ? ORDER BY price"),
      query(3, "SELECT id, name, price, sku FROM products WHERE category_id = ? ORDER BY price"),
    ];
    expect(findSuccessor(old, candidates).id).toBe(3);
  });

  test.each([
    query(2, old.text.replace("products", "services")),
    query(3, old.text, "outlet"),
    query(4, "SELECT COUNT(*) FROM products"),
  ])("is not $text in $schema", (candidate) => {
    expect(findSuccessor(old, [candidate])).toBeNull();
  });
});
