import type { NodeCounters, NodeGauges } from "../history/sample.ts";
import { amount } from "../words.ts";
import { type Finding, MIN_STATEMENTS } from "./finding.ts";

export type WorkingSetVerdict = "fits" | "warming" | "exceeds" | "unknown";

const FITTING_PAGES_PER_QUERY = 0.05;
/** InnoDB keeps some pages free even under pressure: an eighth of a default-sized pool. */
const FULL_SHARE = 0.85;
const MIB = 2 ** 20;

/**
 * Whether the pages that queries touch fit the buffer pool. It goes by disk reads per query, because the pool's own
 * hit ratio reads 75% while every query goes to disk.
 */
export function judgeWorkingSet(counters: NodeCounters, gauges: NodeGauges): Finding<WorkingSetVerdict> {
  const { queries = 0, pagesRead } = counters;
  const { bufferPoolBytes, bufferPoolUsedBytes } = gauges;
  if (pagesRead === undefined || !bufferPoolBytes || bufferPoolUsedBytes === undefined) {
    return { verdict: "unknown", message: "This server has not reported its buffer pool yet.", evidence: [] };
  }
  if (queries < MIN_STATEMENTS) {
    const message = `Only ${amount(queries)} queries ran in this period, and a verdict takes ${amount(MIN_STATEMENTS)}.`;
    return { verdict: "unknown", message, evidence: [] };
  }

  const pagesPerQuery = pagesRead / queries;
  const usedShare = bufferPoolUsedBytes / bufferPoolBytes;
  const evidence = [
    `Each query read ${amount(pagesPerQuery)} pages from disk on average.`,
    `The buffer pool of ${amount(bufferPoolBytes / MIB)} MiB is ${amount(100 * usedShare)}% full.`,
  ];
  if (pagesPerQuery < FITTING_PAGES_PER_QUERY) {
    return { verdict: "fits", message: "The working set fits the buffer pool.", evidence };
  }
  if (usedShare < FULL_SHARE) {
    return { verdict: "warming", message: "Queries read from disk, but the buffer pool is still filling.", evidence };
  }
  const message =
    "The working set does not fit the buffer pool. Raise innodb_buffer_pool_size, or cache the queries that examine " +
    "the most rows.";
  return { verdict: "exceeds", message, evidence };
}
