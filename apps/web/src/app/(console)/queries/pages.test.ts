import { expect, test } from "vitest";
import { pagesNear } from "./pages.ts";

test("the end of a list is read when its last page is short", () => {
  expect(pagesNear([9607, 9637], 9638)).toEqual([0, 95, 96]);
});

test("no page is asked for beyond either end", () => {
  expect(pagesNear([0, -1], 0)).toEqual([0]);
  expect(pagesNear([370, 399], 400)).toEqual([0, 3]);
});
