import { EventEmitter } from "node:events";
import pg from "pg";
import { CONNECT_TIMEOUT_MS } from "./session.ts";

const CHANNEL = "cachedeck";
const RECONNECT_MS = 1000;

/** A hint that something is worth reading again. Signals can be lost, so no reader depends on one. */
export interface Signal {
  /** Web changed what is `wanted`; control stored what it `found`, new `samples` or `alerts`, or answered a `job`. */
  topic: "wanted" | "found" | "samples" | "alerts" | "job";
  clusterId?: number;
  jobId?: string;
}

export interface Signals {
  send(signal: Signal): Promise<void>;
  /** Returns the function that unsubscribes. */
  subscribe(listener: (signal: Signal) => void): () => void;
  close(): Promise<void>;
}

export async function openSignals(databaseUrl: string, pool: pg.Pool): Promise<Signals> {
  const emitter = new EventEmitter<{ signal: [Signal] }>().setMaxListeners(0);
  let client: pg.Client;
  let retry: NodeJS.Timeout | undefined;
  let closed = false;

  async function listen(): Promise<void> {
    client = new pg.Client({
      connectionString: databaseUrl,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
    });
    client.on("notification", ({ payload }) => emitter.emit("signal", JSON.parse(payload ?? "{}")));
    // Every failure, of connecting too, is followed by "end".
    client.on("error", () => {});
    client.once("end", () => {
      if (!closed) retry = setTimeout(() => listen().catch(() => {}), RECONNECT_MS).unref();
    });
    await client.connect();
    await client.query(`LISTEN ${CHANNEL}`);
  }

  await listen().catch(() => {});
  return {
    async send(signal: Signal): Promise<void> {
      await pool.query("SELECT pg_notify($1, $2)", [CHANNEL, JSON.stringify(signal)]);
    },
    subscribe(listener: (signal: Signal) => void): () => void {
      emitter.on("signal", listener);
      return () => emitter.off("signal", listener);
    },
    async close(): Promise<void> {
      closed = true;
      clearTimeout(retry);
      await client.end();
    },
  };
}
