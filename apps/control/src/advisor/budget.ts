/** Time without work is credited up to this much, so that a short rush is not held up. */
const MAX_CREDIT_MS = 60_000;

/** A share of one core, for all the clusters of this process together. */
export class Budget {
  readonly #cores: number;
  #paidUpAtMs = 0;

  constructor(cores: number) {
    this.#cores = cores;
  }

  /**
   * Returns when the caller may work again: once its cost and all earlier ones are paid off. Busy clusters so take turns,
   * and one that is busy alone has the whole budget.
   */
  charge(costMs: number, nowMs: number): number {
    this.#paidUpAtMs = Math.max(this.#paidUpAtMs, nowMs - MAX_CREDIT_MS) + costMs / this.#cores;
    return this.#paidUpAtMs;
  }
}
