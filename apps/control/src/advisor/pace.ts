import type { StatementSample } from "@cachedeck/core/advisor/sample";
import type { NodeSample } from "@cachedeck/core/history/sample";

/** A read costs a backend much the same however little is new, so it waits until up to this share of the history is. */
const RING_SHARE = 0.82;
const MAX_WAIT_POLLS = 8;

/** When a cluster's statement histories must next be read, so that none turns over unread. */
export class Pace {
  readonly #pollIntervalMs: number;
  /** By backend: the statements that its history can still take. */
  #room = new Map<number, number>();
  #dueAtMs = 0;

  constructor(pollIntervalMs: number) {
    this.#pollIntervalMs = pollIntervalMs;
  }

  isDue(nowMs: number): boolean {
    return nowMs >= this.#dueAtMs;
  }

  /** Goes by the rate in the samples, which unlike a server's count has the statements inside stored programs. */
  noteRead(
    atMs: number,
    samples: ReadonlyMap<number, Pick<StatementSample, "fromMs" | "toMs" | "rows" | "ringRows">>,
  ): void {
    const turnoversMs = samples
      .values()
      .map(({ fromMs, toMs, rows, ringRows }) => ((toMs - fromMs) * ringRows) / (rows + 1));
    const polls = Math.min(MAX_WAIT_POLLS, Math.floor((Math.min(...turnoversMs) * RING_SHARE) / this.#pollIntervalMs));
    this.#dueAtMs = atMs + (polls - 0.5) * this.#pollIntervalMs;
    this.#room = new Map(samples.entries().map(([nodeId, { ringRows }]) => [nodeId, ringRows * RING_SHARE]));
  }

  /** Brings the read forward when traffic rises, if another poll like this one would not fit. */
  notePolls(nodes: readonly NodeSample[]): void {
    for (const { nodeId, counters } of nodes) {
      const [room, statements] = [this.#room.get(nodeId), counters.queries ?? 0];
      if (room === undefined) continue;
      this.#room.set(nodeId, room - statements);
      if (room < 2 * statements) this.#dueAtMs = 0;
    }
  }
}
