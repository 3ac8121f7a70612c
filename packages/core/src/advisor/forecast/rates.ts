/** One cache entry's executions in a sample. */
export interface KeyHistory {
  executions: number;
  /** The time in which a call for it would have reached the database. */
  exposedMs: number;
}

/** The share of all executions that belong to keys which are called at one rate. */
export interface RateShare {
  perMs: number;
  share: number;
}

/** From this many repeats on, a key's own count gives its rate. */
const OWN_RATE_REPEATS = 30;
const GRID_STEP = 1.35;
const ITERATIONS = 300;
const MIN_EXPOSED_MS = 1;
/** Keeps the sums clear of denormal numbers, which are many times slower. */
const MIN_SHARE = 1e-30;

interface Group {
  repeats: number;
  exposedMs: number;
  weight: number;
}

function groupsOf(keys: Iterable<KeyHistory>): Group[] {
  const groups = new Map<number, Group>();
  for (const { executions, exposedMs } of keys) {
    const exposed = Math.max(exposedMs, MIN_EXPOSED_MS);
    const name = executions * 1000 + Math.round(Math.log(exposed) * 8);
    const group = groups.get(name) ?? { repeats: executions - 1, exposedMs: 0, weight: 0 };
    group.exposedMs += (exposed - group.exposedMs) * (executions / (group.weight + executions));
    group.weight += executions;
    groups.set(name, group);
  }
  return [...groups.values()];
}

/** Expectation-maximisation over a grid of rates. The shares add up to the groups' weight. */
function fitMixture(groups: readonly Group[]): RateShare[] {
  if (groups.length === 0) return [];
  const total = groups.reduce((sum, { weight }) => sum + weight, 0);
  const slowest = 0.01 / Math.max(...groups.map(({ exposedMs }) => exposedMs));
  const fastest = 2 * Math.max(...groups.map(({ repeats, exposedMs }) => (repeats + 1) / exposedMs));
  const rates = [slowest / 1000];
  for (let rate = slowest; rate < fastest; rate *= GRID_STEP) rates.push(rate);
  const rows = groups.map(({ repeats, exposedMs, weight }) => {
    const logs = rates.map((rate) => repeats * Math.log(rate) - rate * exposedMs);
    const peak = Math.max(...logs);
    return { weight, likelihoods: Float64Array.from(logs, (log) => Math.exp(log - peak)) };
  });
  const shares = new Float64Array(rates.length).fill(total / rates.length);
  const gains = new Float64Array(rates.length);
  for (let iteration = 0; iteration < ITERATIONS; iteration++) {
    gains.fill(0);
    for (const { weight, likelihoods } of rows) {
      let sum = 0;
      for (let i = 0; i < shares.length; i++) sum += (shares[i] ?? 0) * (likelihoods[i] ?? 0);
      const pull = weight / sum;
      for (let i = 0; i < shares.length; i++) gains[i] = (gains[i] ?? 0) + pull * (likelihoods[i] ?? 0);
    }
    for (let i = 0; i < shares.length; i++) shares[i] = Math.max(MIN_SHARE, (shares[i] ?? 0) * (gains[i] ?? 0));
  }
  return rates.map((perMs, i) => ({ perMs, share: shares[i] ?? 0 }));
}

/**
 * Fits a spread of call rates to the keys. Seen from any one execution, the others of its key are a Poisson count, so
 * weighting by executions needs no guess at the keys that were never sampled.
 */
export function fitRates(keys: Iterable<KeyHistory>): RateShare[] {
  const groups = groupsOf(keys);
  const total = groups.reduce((sum, { weight }) => sum + weight, 0);
  const frequent = groups
    .filter(({ repeats }) => repeats >= OWN_RATE_REPEATS)
    .map(({ repeats, exposedMs, weight }) => ({ perMs: repeats / exposedMs, share: weight }));
  const rare = fitMixture(groups.filter(({ repeats }) => repeats < OWN_RATE_REPEATS));
  return [...frequent, ...rare].map(({ perMs, share }) => ({ perMs, share: share / total }));
}
