import { expect, test } from "vitest";
import recorded from "./fixtures/listed-text-1.26.json" with { type: "json" };
import { shapeOf } from "./shape.ts";

test("statements are listed as Readyset 1.26 lists them, except where it rewrites LIKE BINARY as a cast", () => {
  const differing = recorded.filter(({ sql, text }) => shapeOf(sql, "shop")?.text !== text);
  expect(differing.map(({ sql }) => sql)).toEqual([expect.stringContaining("LIKE BINARY")]);
});

test("an id ignores values, list length, spacing and comments, but not the schema or backticks", () => {
  const id = shapeOf("SELECT a FROM t WHERE b IN (?)", "shop")?.id;
  expect(id).toMatch(/^q_[\da-f]{1,16}$/);
  expect(shapeOf("select a  from t /* x */ where b in(1,'two',3);", "shop")?.id).toBe(id);
  expect(shapeOf("SELECT a FROM t WHERE b IN (?)", "other")?.id).not.toBe(id);
  expect(shapeOf("SELECT `a` FROM t WHERE b IN (?)", "shop")?.id).not.toBe(id);
});

test("the same values in different lists are different entries", () => {
  const one = shapeOf("SELECT a FROM t WHERE b IN (1,2) AND c IN (3)", "shop");
  const other = shapeOf("SELECT a FROM t WHERE b IN (1) AND c IN (2,3)", "shop");
  expect(one?.id).toBe(other?.id);
  expect(one?.key).not.toBe(other?.key);
});
