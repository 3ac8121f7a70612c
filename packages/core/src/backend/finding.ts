/** A plain verdict on a backend, with the figures that it rests on. */
export interface Finding<Verdict extends string> {
  verdict: Verdict;
  message: string;
  evidence: string[];
}

/** Fewer statements than this are mostly monitoring, ours included. */
export const MIN_STATEMENTS = 1000;
