import { expect, test } from "vitest";
import { Pace } from "./pace.ts";

/** The statements between one read and the next, after a first read at `perPoll[0]` statements in each poll. */
function readAfter(perPoll: number[]): number {
  const pace = new Pace(5000);
  pace.noteRead(0, new Map([[1, { fromMs: -5000, toMs: 0, rows: perPoll[0], ringRows: 10_000 }]]));
  for (let poll = 1, unread = 0; ; poll++) {
    const queries = perPoll[poll] ?? perPoll.at(-1);
    unread += queries;
    pace.notePolls([{ nodeId: 1, counters: { queries }, gauges: {} }]);
    if (pace.isDue(poll * 5000)) return unread;
  }
}

test.for([
  ["light traffic waits eight polls", [10], 80],
  ["steady traffic fills most of the history", [1600], 8000],
  ["a rise brings the read forward", [100, 100, 100, 4000], 8200],
  ["heavy traffic is read at every poll", [9000], 9000],
] as const)("%s", ([, perPoll, unread]) => {
  expect(readAfter([...perPoll])).toBe(unread);
});
