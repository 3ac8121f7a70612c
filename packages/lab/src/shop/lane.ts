import type { Connection, ConnectionOptions } from "mysql2/promise";
import { connectTo } from "../servers/client.ts";

const CONNECTIONS = 3;
const MAX_WAITING = 200;

export interface Job {
  run(connection: Connection): Promise<void>;
  /** No connection could be made. */
  fail(error: unknown): void;
}

/** One account's connections to one server. A slow or dead server holds up only its own lanes. */
export class Lane {
  readonly #target: ConnectionOptions;
  readonly #connectionLifeMs: number;
  readonly #waiting: Job[] = [];
  readonly #idle: { connection: Connection; openedAtMs: number }[] = [];
  readonly #open = new Set<Connection>();
  readonly #workers = new Set<Promise<void>>();
  #closed = false;

  constructor(target: ConnectionOptions, connectionLifeMs: number) {
    this.#connectionLifeMs = connectionLifeMs;
    this.#target = target;
  }

  /** False when the server is too far behind to take more. */
  offer(job: Job): boolean {
    if (this.#waiting.length >= MAX_WAITING) return false;
    this.#waiting.push(job);
    this.#startWorker();
    return true;
  }

  /** Resolves once every job offered so far has run. */
  async drained(): Promise<void> {
    while (this.#workers.size > 0) await Promise.all(this.#workers);
  }

  close(): void {
    this.#closed = true;
    this.#waiting.length = 0;
    for (const connection of this.#open) connection.destroy();
  }

  #startWorker(): void {
    const job = this.#workers.size < CONNECTIONS && this.#waiting.shift();
    if (!job) return;
    const worker = this.#run(job).finally(() => {
      this.#workers.delete(worker);
      this.#startWorker();
    });
    this.#workers.add(worker);
  }

  async #run(job: Job): Promise<void> {
    let held = this.#idle.pop();
    if (held && Date.now() - held.openedAtMs > this.#connectionLifeMs) {
      this.#open.delete(held.connection);
      held.connection.end().catch(() => {});
      held = undefined;
    }
    try {
      held ??= { connection: await connectTo(this.#target), openedAtMs: Date.now() };
    } catch (error) {
      return job.fail(error);
    }
    this.#open.add(held.connection);
    if (this.#closed) return held.connection.destroy();
    try {
      await job.run(held.connection);
      this.#idle.push(held);
    } catch {
      // The job has counted its error. Closing rolls back whatever it left open.
      this.#open.delete(held.connection);
      held.connection.destroy();
    }
  }
}
