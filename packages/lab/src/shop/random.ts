/** Seeded draws (mulberry32), so that a run of traffic can be repeated. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = seed | 0;
  }

  /** From 0 up to, but not including, 1. */
  fraction(): number {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  /** Each of 1 to `max` equally often. */
  scattered(max: number): number {
    return 1 + Math.floor(this.fraction() * max);
  }

  /** From 1 to `max`, with key k about 1/k² as often as key 1: half of all draws are the first key. */
  hot(max: number): number {
    return Math.floor(1 / (1 - this.fraction() * (1 - 1 / (max + 1))));
  }

  /** From 1 to `max`, with key k about 1/k as often as key 1: a few favourites and a long tail. */
  popular(max: number): number {
    return Math.floor((max + 1) ** this.fraction());
  }

  pick<T>(items: readonly T[]): T {
    return items[this.scattered(items.length) - 1] as T;
  }

  weighted<T extends { weight: number }>(items: readonly T[]): T {
    let left = this.fraction() * items.reduce((sum, item) => sum + item.weight, 0);
    for (const item of items) {
      left -= item.weight;
      if (left < 0) return item;
    }
    return items.at(-1) as T;
  }
}
