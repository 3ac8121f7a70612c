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
    this.#paidUpAtMs = Math.max(this.#paidUpAtMs, nowMs) + costMs / this.#cores;
    return this.#paidUpAtMs;
  }
}
