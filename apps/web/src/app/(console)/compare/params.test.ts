import { expect, test } from "vitest";
import { type CompareParams, earlierRange } from "./params.ts";

const nowMs = Date.parse("2027-01-10T12:00:20Z");
const earlier = (params: Partial<CompareParams>) => earlierRange(params as CompareParams, "UTC", nowMs);

test("a moving period is compared with the moving one just before it", () => {
  expect(earlier({ from: "now-15m", to: "now" })).toEqual({ from: "now-30m", to: "now-15m" });
  expect(earlier({ from: "now-1h", to: "now", back: "7d" })).toEqual({ from: "now-7d 1h", to: "now-7d" });
});

test("a fixed period is compared with a fixed one", () => {
  expect(earlier({ from: "2027-01-09T10:00:00Z", to: "2027-01-09T11:00:00Z", back: "1d" })).toEqual({
    from: "2027-01-08T10:00:00.000Z",
    to: "2027-01-08T11:00:00.000Z",
  });
});

test("ends of its own come before a distance", () => {
  const own = { beforeFrom: "now-3h", beforeTo: "now-2h" };
  expect(earlier({ from: "now-1h", to: "now", back: "1d", ...own })).toEqual({ from: "now-3h", to: "now-2h" });
});
