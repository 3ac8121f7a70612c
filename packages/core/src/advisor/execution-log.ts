import type { Execution } from "./sample.ts";

export type Client = Pick<Execution, "account" | "clientHost">;

/** Where each field lies in a record. The last word holds the client's number above four flags. */
const [AT, DURATION, KEY, BARE_KEY, REST] = [0, 8, 12, 16, 20];
const RECORD_BYTES = 24;
const FLAG_BITS = 4;
const HEADROOM = 1.2;
const EMPTY = new DataView<ArrayBuffer>(new ArrayBuffer(0));

/** One query's latest executions, packed, since an object for each takes six times the memory. */
export class ExecutionLog {
  #view = EMPTY;
  #length = 0;
  #sinceMs = 0;

  get length(): number {
    return this.#length;
  }

  /** Executions up to this moment have been dropped, or were never kept. */
  get sinceMs(): number {
    return this.#sinceMs;
  }

  /** Takes executions that are later than those it holds, oldest first. */
  append(executions: readonly Execution[], numberOf: (client: Client) => number): void {
    this.#reshape(0, this.#length + executions.length);
    const view = this.#view;
    for (const execution of executions) {
      const { atMs, durationMs, key, bareKey, cut, warned, failed, inTransaction } = execution;
      const flags = Number(cut) + 2 * Number(warned) + 4 * Number(failed) + 8 * Number(inTransaction);
      const offset = this.#length++ * RECORD_BYTES;
      view.setFloat64(offset + AT, atMs);
      view.setFloat32(offset + DURATION, durationMs);
      view.setUint32(offset + KEY, key);
      view.setUint32(offset + BARE_KEY, bareKey);
      view.setUint32(offset + REST, (numberOf(execution) << FLAG_BITS) | flags);
    }
  }

  keepAfter(atMs: number): void {
    this.#drop(this.#countUpTo(atMs));
    this.#sinceMs = Math.max(this.#sinceMs, atMs);
  }

  keepLast(count: number): void {
    if (count < this.#length) this.keepAfter(this.#atMs(this.#length - count - 1));
  }

  countAfter(atMs: number): number {
    return this.#length - this.#countUpTo(atMs);
  }

  readAfter(atMs: number, clientOf: (number: number) => Client | undefined): Execution[] {
    const view = this.#view;
    const executions: Execution[] = [];
    for (let index = this.#countUpTo(atMs); index < this.#length; index++) {
      const offset = index * RECORD_BYTES;
      const rest = view.getUint32(offset + REST);
      const client = clientOf(rest >>> FLAG_BITS);
      executions.push({
        atMs: view.getFloat64(offset + AT),
        durationMs: view.getFloat32(offset + DURATION),
        key: view.getUint32(offset + KEY),
        bareKey: view.getUint32(offset + BARE_KEY),
        account: client?.account ?? null,
        clientHost: client?.clientHost ?? null,
        cut: (rest & 1) !== 0,
        warned: (rest & 2) !== 0,
        failed: (rest & 4) !== 0,
        inTransaction: (rest & 8) !== 0,
      });
    }
    // One backend's read can end a moment after another's next begins.
    return executions.sort((a, b) => a.atMs - b.atMs);
  }

  #atMs(index: number): number {
    return this.#view.getFloat64(index * RECORD_BYTES + AT);
  }

  #countUpTo(atMs: number): number {
    let [low, high] = [0, this.#length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#atMs(middle) <= atMs) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #drop(count: number): void {
    if (count === 0) return;
    this.#reshape(count, this.#length - count);
    this.#length -= count;
  }

  /** Moves the records from `first` on to the front, in a buffer that has room for `count` and little more. */
  #reshape(first: number, count: number): void {
    const capacity = this.#view.byteLength / RECORD_BYTES;
    const fits = count <= capacity && capacity <= count * HEADROOM ** 2 + 1;
    if (fits && first === 0) return;
    const records = new Uint8Array(this.#view.buffer, first * RECORD_BYTES, (this.#length - first) * RECORD_BYTES);
    if (!fits) this.#view = new DataView(new ArrayBuffer(Math.ceil(count * HEADROOM) * RECORD_BYTES));
    new Uint8Array(this.#view.buffer).set(records);
  }
}

/** What a query keeps when memory is short, if there is room for that, so that slow queries still get a forecast. */
const FLOOR = 300;

/** Cuts the logs down to `limit` executions in all. Above a floor, each gives up the same share. */
export function trimLogs(logs: readonly ExecutionLog[], limit: number): void {
  const total = logs.reduce((sum, { length }) => sum + length, 0);
  if (total <= limit) return;
  const floor = Math.min(FLOOR, Math.floor(limit / 2 / logs.filter(({ length }) => length > 0).length));
  const spare = logs.reduce((sum, { length }) => sum + Math.max(0, length - floor), 0);
  const share = 1 - (total - limit) / spare;
  for (const log of logs) if (log.length > floor) log.keepLast(floor + Math.floor((log.length - floor) * share));
}
