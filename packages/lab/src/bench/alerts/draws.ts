import { Random } from "../../shop/random.ts";

/** Seeded draws, exact for small means and by the normal approximation for large ones. */
export interface Draws {
  uniform(): number;
  normal(): number;
  poisson(mean: number): number;
  binomial(trials: number, chance: number): number;
}

const EXACT_BELOW = 12;
const NORMALS = 1 << 16;

export function createDraws(seed: number): Draws {
  const random = new Random(Math.imul(seed, 0x9e3779b1));
  const uniform = (): number => random.fraction();
  // A run needs hundreds of millions of normal draws, so they are picked from a table.
  const normals = Float64Array.from(
    { length: NORMALS },
    () => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform()),
  );
  const normal = (): number => normals[(uniform() * NORMALS) | 0] ?? 0;

  function poisson(mean: number): number {
    if (mean >= EXACT_BELOW) return Math.max(0, Math.round(mean + Math.sqrt(mean) * normal()));
    let count = 0;
    for (let mass = Math.exp(-mean), rest = uniform() - mass; rest > 0 && mass > 0; rest -= mass) {
      mass *= mean / ++count;
    }
    return count;
  }

  function binomial(trials: number, chance: number): number {
    if (trials === 0) return 0;
    if (chance > 0.5) return trials - binomial(trials, 1 - chance);
    const mean = trials * chance;
    if (mean >= EXACT_BELOW) {
      return Math.min(trials, Math.max(0, Math.round(mean + Math.sqrt(mean * (1 - chance)) * normal())));
    }
    const odds = chance / (1 - chance);
    let count = 0;
    for (let mass = (1 - chance) ** trials, rest = uniform() - mass; rest > 0 && count < trials; rest -= mass) {
      mass *= (odds * (trials - count)) / ++count;
    }
    return count;
  }
  return { uniform, normal, poisson, binomial };
}
