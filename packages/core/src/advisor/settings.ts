export const AUTOPILOT_MODES = ["off", "dry-run", "on"] as const;

export interface AutopilotLimits {
  maxTtlMs: number;
  maxCaches: number;
  /** The least load that a cache must be expected to remove, in cores. */
  minCores: number;
  /** Empty means every schema. */
  schemas: string[];
  /** A query whose text holds one of these, in any case, is left alone. */
  deny: string[];
}

export interface AdvisorSettings {
  /** No suggested TTL is longer. */
  stalenessLimitMs: number;
  /** For one core for a month. */
  corePrice: number | null;
  currency: string;
  autopilot: (typeof AUTOPILOT_MODES)[number];
  limits: AutopilotLimits;
}

export const DEFAULT_SETTINGS: AdvisorSettings = {
  stalenessLimitMs: 60_000,
  corePrice: null,
  currency: "USD",
  autopilot: "off",
  limits: { maxTtlMs: 30_000, maxCaches: 10, minCores: 0.005, schemas: [], deny: [] },
};
