import { describe, expect, test } from "vitest";
import { QuerySums } from "./sums.ts";
import { countingOf, layersOf, peersOf, sourcesOf, targetsOf } from "./topology.ts";

const proxy = (id, links = [], more = {}) => ({
  id,
  poolId: null,
  engine: "proxysql",
  profile: { traits: {} },
  links: links.map(([routeId, nodeId]) => ({ routeId, nodeId })),
  ...more,
});
const DATABASE = proxy(9, [], { engine: "mysql", profile: { traits: null } });
const ids = (aim, nodes) =>
  targetsOf({ engine: "proxysql", nodeIds: [], excludedNodeIds: [], ...aim }, nodes).map(({ id }) => id);

describe("a cache's nodes", () => {
  const layered = [proxy(1, [["10", 3]]), proxy(2, [["10", 3]]), proxy(3, [["10", 9]]), DATABASE];

  test("are the outer layer unless chosen", () => {
    expect(ids({}, layered)).toEqual([1, 2]);
    expect(ids({ nodeIds: [3] }, layered)).toEqual([3]);
    expect(ids({ excludedNodeIds: [1] }, layered)).toEqual([2]);
  });

  test("do not widen when the chosen ones are gone", () => {
    expect(ids({ nodeIds: [77] }, layered)).toEqual([]);
  });

  test("include a chosen node's peers and a chosen pool's members", () => {
    const nodes = [proxy(1, [[null, 2]]), proxy(2), proxy(3, [], { poolId: 7 })];
    expect(ids({ nodeIds: [2] }, nodes)).toEqual([1, 2]);
    expect(ids({ nodeIds: [7] }, nodes)).toEqual([3]);
  });

  test("add their TTLs only where one is behind another, even in a loop", () => {
    expect(layersOf(layered.slice(0, 2))).toBe(1);
    expect(layersOf(layered.slice(0, 3))).toBe(2);
    expect(layersOf([proxy(1, [["1", 2]]), proxy(2, [["1", 1]])])).toBe(2);
  });
});

test("satellites are peers of each other through their core, and only the core is written to", () => {
  const nodes = [proxy(1, [[null, 3]]), proxy(2, [[null, 3]]), proxy(3, [[null, 3]])];
  expect(peersOf(nodes[0], nodes)).toEqual(nodes);
  expect(sourcesOf(nodes[0], nodes)).toEqual([nodes[2]]);
});

describe("a call through two layers is counted once", () => {
  function total(nodes, deltas) {
    const counting = countingOf(nodes);
    const tally = new QuerySums();
    for (const [id, route, hits, misses] of deltas) {
      const delta = { route, hits, misses, missTimeUs: 0, hitTimeUs: null, bypasses: 0, refreshes: 0, doubtful: 0 };
      tally.addProxy(1, delta, counting.get(id));
    }
    return tally.samples[0];
  }

  test("with calls that go straight to the inner one added", () => {
    const nodes = [proxy(1, [["10", 2]]), proxy(2, [["10", 9]]), DATABASE];
    // 100 calls at the outer proxy and 7 more at the inner one.
    expect(
      total(nodes, [
        [1, "10", 60, 40],
        [2, "10", 30, 17],
      ]),
    ).toMatchObject({ calls: 107, hits: 90 });
  });

  test("where one route is spread over a proxy and a database", () => {
    const nodes = [
      proxy(1, [
        ["10", 2],
        ["10", 9],
      ]),
      proxy(2),
      DATABASE,
    ];
    expect(
      total(nodes, [
        [1, "10", 0, 100],
        [2, null, 45, 5],
      ]),
    ).toMatchObject({ calls: 100, hits: 45 });
  });

  test("where one route leads only to a proxy that another route shares with a database", () => {
    const nodes = [
      proxy(1, [
        ["10", 2],
        ["20", 2],
        ["20", 9],
      ]),
      proxy(2),
      DATABASE,
    ];
    expect(
      total(nodes, [
        [1, "10", 0, 100],
        [2, null, 90, 10],
      ]),
    ).toMatchObject({ calls: 100, hits: 90 });
  });

  test("where the inner one hides its counts, or the outer one has folded the route away", () => {
    const silent = proxy(2, [], { profile: { traits: {}, hidesCalls: true } });
    expect(total([proxy(1, [["10", 2]]), silent], [[1, "10", 0, 100]])).toMatchObject({ calls: 100 });
    expect(
      total(
        [proxy(1, [["10", 2]]), proxy(2)],
        [
          [1, null, 0, 100],
          [2, null, 0, 100],
        ],
      ),
    ).toMatchObject({ calls: 100 });
  });

  test("where the inner one is not connected", () => {
    expect(total([proxy(1, [["10", null]])], [[1, "10", 60, 40]])).toMatchObject({ calls: 100, hits: 60 });
  });
});
