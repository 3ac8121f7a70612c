import { setTimeout as sleep } from "node:timers/promises";
import { connectTo } from "@cachedeck/lab/servers/client";

const GAP_MS = 25;
/**
 * Readyset replaces a cache by dropping and creating it, and refuses the calls that fall in between. No client can
 * avoid that, so these are tallied apart. Refusals in a row are errors: a cache that stays dropped refuses for ever.
 */
const BETWEEN_CACHES = "Existing caches do not satisfy the given query parameters.";
const MOST_REFUSED_IN_A_ROW = 4;

/** One connection of an application, which reads `table` steadily, reconnects, and keeps its own tally. */
export function startApplication(url: string, table: string, prepared: boolean) {
  const tally = { sent: 0, answered: 0, betweenCaches: 0, errors: [] as string[] };
  let excused = false;
  let running = true;
  let pause: { begun(): void; ended: Promise<void> } | null = null;

  const done = (async () => {
    let session: Awaited<ReturnType<typeof connectTo>> | undefined;
    let refusedInARow = 0;
    while (running) {
      try {
        session ??= await connectTo(url);
        tally.sent += 1;
        const [rows] = prepared
          ? await session.execute(`SELECT v FROM ${table} WHERE id = ?`, [1])
          : await session.query(`SELECT v FROM ${table} WHERE id = 1`);
        if (rows[0]?.v !== 42) throw new Error(`Wrong answer: ${JSON.stringify(rows)}`);
        tally.answered += 1;
        refusedInARow = 0;
      } catch (error) {
        if (error.message === BETWEEN_CACHES && ++refusedInARow <= MOST_REFUSED_IN_A_ROW) tally.betweenCaches += 1;
        else {
          if (!excused || error.message.startsWith("Wrong")) tally.errors.push(`${table}: ${error.message}`);
          session?.destroy();
          session = undefined;
        }
      }
      await sleep(GAP_MS);
      pause?.begun();
      await pause?.ended;
    }
    await session?.end();
  })();

  return {
    url,
    table,
    tally,
    /** Errors are expected while the test itself has broken the data path. */
    excuse(now: boolean) {
      excused = now;
    },
    /** Resolves once no call is under way. None is sent until the result is disposed of. */
    async pause(): Promise<Disposable> {
      const [begun, ended] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
      pause = { begun: begun.resolve, ended: ended.promise };
      await begun.promise;
      return {
        [Symbol.dispose]() {
          pause = null;
          ended.resolve();
        },
      };
    },
    async stop() {
      running = false;
      await done;
    },
  };
}
