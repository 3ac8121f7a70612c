import { readdirSync, readFileSync } from "node:fs";
import type { Month } from "./data/month.ts";

export interface Bench {
  /** A built clone or an installed package. */
  productFolder: string;
  /** 30 days in both stores, generated when first asked for and shared. */
  month(): Promise<Month>;
  progress(message: string): void;
}

export interface Result {
  /** `null` where this machine cannot measure it; `details` says why. */
  keys: Record<string, number | null>;
  details: Record<string, unknown>;
}

export function rounded(value: number): number {
  return Number(value.toPrecision(3));
}

/** By nearest rank. */
export function percentile(values: readonly number[], fraction: number): number {
  return rounded(values.toSorted((a, b) => a - b)[Math.ceil(values.length * fraction) - 1] ?? Number.NaN);
}

export async function timed<Value>(work: () => Value | Promise<Value>): Promise<{ ms: number; value: Value }> {
  const startedAt = performance.now();
  const value = await work();
  return { ms: performance.now() - startedAt, value };
}

/** The CPU time of a process's living threads, from Linux's scheduler, which counts in nanoseconds. */
export function cpuMsOf(pid: number): number {
  const nsOf = (thread: string): number =>
    Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8"), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + nsOf(thread), 0) / 1e6;
}
