import type { Client } from "@cachedeck/core/advisor/execution-log";

interface Known extends Client {
  number: number;
  seenAtMs: number;
}

/** Numbers the accounts and addresses that selects come from. */
export class Clients {
  readonly #byName = new Map<string, Known>();
  readonly #byNumber = new Map<number, Known>();
  #next = 0;

  get hosts(): number {
    return new Set(this.#byNumber.values().flatMap(({ clientHost }) => (clientHost === null ? [] : [clientHost]))).size;
  }

  numberOf({ account, clientHost }: Client, nowMs: number): number {
    const name = `${account}\0${clientHost}`;
    let known = this.#byName.get(name);
    if (!known) {
      known = { account, clientHost, number: this.#next++, seenAtMs: nowMs };
      this.#byName.set(name, known);
      this.#byNumber.set(known.number, known);
    }
    known.seenAtMs = nowMs;
    return known.number;
  }

  find(number: number): Client | undefined {
    return this.#byNumber.get(number);
  }

  forget(beforeMs: number): void {
    for (const [name, { number, seenAtMs }] of this.#byName) {
      if (seenAtMs >= beforeMs) continue;
      this.#byName.delete(name);
      this.#byNumber.delete(number);
    }
  }
}
