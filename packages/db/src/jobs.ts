import { randomUUID } from "node:crypto";
import { type Problem, ProblemError } from "@cachedeck/core/fleet/node";
import { PgBoss } from "pg-boss";
import type { Signals } from "./signals.ts";

/** A question that web asks and a control service answers. Its input must hold no plain credential. */
export interface Job<Input, Output> {
  queue: string;
  timeoutMs: number;
  /** Never set: it only carries the types. */
  types?: (input: Input) => Output;
}

export interface Jobs {
  /** Throws the `ProblemError` that the handler threw. */
  ask<Input, Output>(job: Job<Input, Output>, input: Input): Promise<Output>;
  /** Returns the function that stops answering. */
  answer<Input, Output>(
    job: Job<Input, Output>,
    handler: (input: Input) => Promise<Output>,
  ): Promise<() => Promise<void>>;
  close(): Promise<void>;
}

type Reply<Output> = { output: Output } | { problem: Problem };

const NO_ANSWER: Problem = {
  code: "unavailable",
  message: "No control service answered in time.",
  fix: "Check that one is running, then try again.",
};
const CRASHED: Problem = {
  code: "unavailable",
  message: "The control service could not finish this.",
  fix: "Its log has the cause.",
};
const WORKERS_PER_QUEUE = 4;
const WORKER = { notifyPollingIntervalSeconds: 5 };

export function createJobs(databaseUrl: string, signals: Signals, onError: (error: unknown) => void): Jobs {
  const boss = new PgBoss({ connectionString: databaseUrl, max: 3, useListenNotify: true, schedule: false });
  boss.on("error", onError);
  const queues = new Set<string>();

  async function prepare({ queue, timeoutMs }: { queue: string; timeoutMs: number }): Promise<void> {
    if (queues.has(queue)) return;
    await boss.start();
    // A question that nobody waits for any more must not be carried out later.
    const seconds = Math.ceil(timeoutMs / 1000);
    await boss.createQueue(queue, {
      notify: true,
      retryLimit: 0,
      expireInSeconds: seconds,
      retentionSeconds: seconds,
      deleteAfterSeconds: 60,
    });
    queues.add(queue);
  }

  return {
    async ask<Input, Output>(job: Job<Input, Output>, input: Input): Promise<Output> {
      await prepare(job);
      const id = randomUUID();
      const { promise: answered, resolve } = Promise.withResolvers<void>();
      const unsubscribe = signals.subscribe(({ jobId }) => jobId === id && resolve());
      const timer = setTimeout(resolve, job.timeoutMs);
      try {
        await boss.send(job.queue, { input }, { id });
        await answered;
      } finally {
        unsubscribe();
        clearTimeout(timer);
      }
      const [stored] = await boss.findJobs(job.queue, { id });
      await boss.deleteJob(job.queue, id);
      if (stored?.state !== "completed") throw new ProblemError(NO_ANSWER);
      const reply = stored.output as Reply<Output>;
      if ("problem" in reply) throw new ProblemError(reply.problem);
      return reply.output;
    },

    async answer<Input, Output>(
      job: Job<Input, Output>,
      handler: (input: Input) => Promise<Output>,
    ): Promise<() => Promise<void>> {
      async function reply(input: Input): Promise<Reply<Output>> {
        try {
          return { output: await handler(input) };
        } catch (error) {
          if (error instanceof ProblemError) return { problem: error.problem };
          onError(error);
          return { problem: CRASHED };
        }
      }
      await prepare(job);
      for (let count = 0; count < WORKERS_PER_QUEUE; count++) {
        const workerId: string = await boss.work<{ input: Input }>(job.queue, WORKER, async (batch) => {
          for (const { id, data } of batch) {
            // Completed here, not by returning, so that the reply is stored before the asker is woken.
            await boss.complete(job.queue, id, await reply(data.input));
            await signals.send({ topic: "job", jobId: id });
          }
          // Left alone, it would sleep until its next poll although more jobs wait.
          boss.notifyWorker(workerId);
        });
      }
      return () => boss.offWork(job.queue, { wait: false });
    },

    close: (): Promise<void> => boss.stop({ graceful: false }),
  };
}
