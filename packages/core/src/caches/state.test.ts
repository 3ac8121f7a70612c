import { expect, test } from "vitest";
import { cacheState, NO_ACTIVITY, nextActivity, servingState } from "./state.ts";

function stateAfter(polls) {
  const activity = polls.reduce(
    (so, [calls, hits], index) => nextActivity(so, { calls, hits }, index * 5000),
    NO_ACTIVITY,
  );
  return servingState(activity);
}
const repeat = (count, poll) => Array(count).fill(poll);

test.each([
  ["no traffic yet", [[0, 0]], "warming"],
  ["a burst of first misses", [[500, 0]], "warming"],
  ["a burst from before the cache, then silence", [[500, 0], ...repeat(10, [0, 0])], "warming"],
  ["one hit", [[10, 1]], "serving"],
  ["steady traffic that never hits", repeat(4, [50, 0]), "not-serving"],
  ["too few calls to tell", repeat(10, [1, 0]), "warming"],
  ["hits, then silence", [[10, 9], ...repeat(50, [0, 0])], "serving"],
  ["hits, then only misses", [[10, 9], ...repeat(4, [50, 0])], "not-serving"],
  ["hits again", [...repeat(4, [50, 0]), [50, 40]], "serving"],
])("%s", (_, polls, state) => {
  expect(stateAfter(polls)).toBe(state);
});

test.each([
  ["on", ["serving", "applying"], "applying"],
  ["on", ["serving", "warming"], "serving"],
  ["on", ["not-serving", "warming"], "not-serving"],
  ["on", ["serving", "drift"], "partial"],
  ["on", ["blocked", "unreachable"], "failed"],
  ["on", [], "failed"],
  ["paused", [], "paused"],
  ["paused", ["blocked"], "partial"],
  ["removed", ["unreachable"], "partial"],
  ["withdrawn", [], "failed"],
])("a cache that is %s with nodes %j is %s", (wanted, states, expected) => {
  expect(
    cacheState(
      wanted,
      states.map((state) => ({ state })),
    ),
  ).toBe(expected);
});
