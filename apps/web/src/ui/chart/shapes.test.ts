import { expect, test } from "vitest";
import type { Series } from "./series.ts";
import { bandsOf, levelsOf, pathsOf } from "./shapes.ts";

const seriesOf = (style: Series["style"], ...values: (number | null)[]) =>
  ({ style, points: values.map((value, x) => [x, value]) }) as Series;

test("a missed poll is a gap, and a reading between two gaps is a dot", () => {
  const [bands = []] = bandsOf([seriesOf("line", 0, 10, null, 5, null)]);
  expect(pathsOf(bands, { from: 0, to: 4, max: 10 })).toMatchObject({
    line: "M0,1000L250,0M750,500Z",
    dots: "M750,500Z",
  });
});

test("parts of a whole stack, an earlier period does not, and the axis holds them all from zero", () => {
  const bands = bandsOf([seriesOf("stack", 70, null), seriesOf("stack", 60, 5), seriesOf("dashed", 90, 90)]);
  expect(bands.map((each) => each.map(({ top }) => top))).toEqual([
    [70, null],
    [130, 5],
    [90, 90],
  ]);
  expect(levelsOf(bands)).toEqual([0, 50, 100, 150]);
});

test("a series of zeros still gets an axis", () => {
  expect(levelsOf(bandsOf([seriesOf("line", 0, 0)]))).toEqual([0, 0.5, 1]);
});
