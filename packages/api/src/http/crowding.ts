import { TRPCError } from "@trpc/server";

const MAX_IN_PROGRESS = 256;

/** Keeps one person's runaway script from queueing without end in front of everyone else. It counts in this process. */
export function createCrowdingLimit(): (person: string, work: () => Promise<Response>) => Promise<Response> {
  const inProgress = new Map<string, number>();
  function add(person: string, change: number): void {
    const count = (inProgress.get(person) ?? 0) + change;
    if (count > 0) inProgress.set(person, count);
    else inProgress.delete(person);
  }
  return async (person, work) => {
    if (inProgress.get(person) === MAX_IN_PROGRESS) {
      const message = `You have ${MAX_IN_PROGRESS} requests in progress. Wait for some to finish, then try again.`;
      throw new TRPCError({ code: "TOO_MANY_REQUESTS", message });
    }
    add(person, 1);
    try {
      return await work();
    } finally {
      add(person, -1);
    }
  };
}
