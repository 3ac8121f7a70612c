import { setTimeout as sleep } from "node:timers/promises";
import { findCaches } from "@cachedeck/db/caches/stored";
import type { ClusterContext, Round } from "../cluster/task.ts";
import { coalesced } from "../loop.ts";
import { Autopilot } from "./autopilot.ts";
import { Budget } from "./budget.ts";
import { Diagnostician } from "./diagnostician.ts";
import { Expectations } from "./expectations.ts";
import { Forecaster } from "./forecaster.ts";
import type { LiveCache } from "./live-cache.ts";
import { MissExaminer } from "./misses.ts";
import { SampleBook } from "./sample-book.ts";
import { Shortlist } from "./shortlist.ts";
import { SilenceExaminer } from "./silence.ts";

/** The share of the poll interval that a diagnosis waits for the round's sample. */
const PATIENCE = 0.3;
const FORECASTS_AT_ONCE = 150;

/** For forecasts and autopilot. Sampling has its own, so that they never keep evidence from a diagnosis. */
const budget = new Budget(0.04);

/** A `ClusterTask`. Forecasts run on behind it, so that a long pass never delays a diagnosis. */
export function advise(context: ClusterContext): (round: Round) => Promise<void> {
  const { store, clusterId, pollIntervalMs, signal, log } = context;
  const book = new SampleBook(context);
  const shortlist = new Shortlist(context);
  const misses = new MissExaminer(context, book);
  const diagnostician = new Diagnostician(context, new SilenceExaminer(context, shortlist), misses);
  const expectations = new Expectations(store.prisma);
  const forecaster = new Forecaster(context, book);
  const autopilot = new Autopilot(context);
  const report = (err: unknown): void => void (signal.aborted || log.error({ err }, "the advisor failed"));
  const unread: Round["batches"] = [];
  let dueAtMs = 0;

  async function plan(nowMs: number, caches: readonly LiveCache[]): Promise<void> {
    let costMs = 0;
    try {
      // First, while the forecasts are still those that the caches were made on.
      await expectations.keep(caches);
      if (book.opened) costMs += await forecaster.forecast(await shortlist.takeDue(book, FORECASTS_AT_ONCE), nowMs);
      costMs += await autopilot.fly(nowMs);
    } finally {
      dueAtMs = budget.charge(costMs, nowMs);
    }
  }

  const takeRounds = coalesced(async () => {
    const round = { atMs: Date.now(), batches: unread.splice(0) };
    shortlist.observe(round);
    book.pace.notePolls(round.batches.flatMap(({ nodes }) => nodes));
    const { demand } = shortlist;
    const reading = book.read({ ...demand, urgent: demand.urgent || misses.wantsEvidence }).catch(report);
    await Promise.race([reading, sleep(pollIntervalMs * PATIENCE, undefined, { ref: false })]);
    const caches = await findCaches(store.prisma, { clusterId, wanted: "on", cluster: { cachesPaused: false } });
    shortlist.noteCaches(caches);
    forecaster.observe(round, caches);
    await diagnostician.diagnose(round, caches);
    if (round.atMs < dueAtMs) return;
    dueAtMs = Infinity;
    void plan(round.atMs, caches).catch(report);
  });

  // It returns at once, since a round that is skipped would leave its calls and hits uncounted.
  return async ({ batches }: Round): Promise<void> => {
    unread.push(...batches);
    if (!signal.aborted) void takeRounds().catch(report);
  };
}
