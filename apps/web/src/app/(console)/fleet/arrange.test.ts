import { expect, test } from "vitest";
import { arrange } from "./arrange.ts";

const proxy = (id, engine, ...to) => ({
  id,
  engine,
  profile: { traits: {} },
  links: to.map((nodeId) => ({ routeId: "10", nodeId })),
});
const database = { id: 99, engine: "mysql", profile: { traits: null }, links: [] };
const wiresOf = ({ wires }) =>
  wires.map(({ from, to, assumed }) => `${from?.nodes[0].id ?? "apps"}${assumed ? "?" : ">"}${to.nodes[0].id}`);

test("an inner layer sits between, clear of the wires that pass it", () => {
  const drawn = arrange([proxy(1, "proxysql", 2, 99), proxy(2, "readyset"), database]);
  expect(drawn.boxes.map(({ column, row }) => [column, row])).toEqual([
    [1, 0],
    [2, 1],
    [3, 0],
  ]);
  expect(wiresOf(drawn)).toEqual(["apps>1", "1>2", "1>99", "2?99"]);
});

test("fifty proxies are one box", () => {
  const drawn = arrange([...Array.from({ length: 50 }, (_, id) => proxy(id, "proxysql", 99)), database]);
  expect(drawn.boxes.map(({ nodes }) => nodes.length)).toEqual([50, 1]);
  expect(drawn.rows).toBe(1);
});
