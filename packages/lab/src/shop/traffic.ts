import { setTimeout as sleep } from "node:timers/promises";
import type { Connection } from "mysql2/promise";
import { APP_ACCOUNTS, SHOP_SCHEMA } from "../servers/accounts.ts";
import type { Activity, Shape, Value } from "./activity.ts";
import { Lane } from "./lane.ts";
import { Random } from "./random.ts";
import { type ShopAccount, WORKLOAD } from "./workload.ts";

const TICK_MS = 20;
const MAX_CATCH_UP_MS = 1000;
const STOP_GRACE_MS = 2000;
// A statement prepared before a Readyset cache existed never uses it, so, like a real pool, a lane renews connections.
const CONNECTION_LIFE_MS = 10_000;

export interface TrafficOptions {
  /** Calls are spread evenly over these. Only host and port count: each account logs in as itself. */
  urls: string[];
  /** Sends an account's calls somewhere else. */
  urlsByAccount?: Partial<Record<ShopAccount, string[]>>;
  /** Whether connections to `urls` are never renewed, and so prepare each statement once. */
  keepsConnections?: boolean;
  /** Statements a second. */
  qps?: number;
  seed?: number;
  /** Keeps only these accounts and shapes, by name. */
  only?: string[];
  /** Ends once this many statements have been sent, completing the transaction that it is in. */
  limit?: number;
}

export interface Tally {
  /** Statements that were answered without an error. */
  calls: number;
  errors: number;
  lastError: string | null;
  byShape: Record<string, { calls: number; errors: number }>;
}

export interface Traffic {
  tally(): Tally;
  /** Puts a comment that is never the same twice on each call of one shape, as request tracing does. `null` ends it. */
  setUniqueComment(shape: string | null): void;
  /** Resolves when `limit` is reached or the traffic is stopped, and every call has been answered. */
  finished: Promise<Tally>;
  stop(): Promise<Tally>;
}

interface Call {
  shape: Shape;
  values: Value[];
}

export function startTraffic(options: TrafficOptions): Traffic {
  const { qps = 150, seed = 1, limit = Number.POSITIVE_INFINITY } = options;
  if (!(qps > 0 && qps <= 100_000))
    throw new Error(`The rate must be above 0 and at most 100,000 calls/s, not ${qps}.`);
  if (!(limit >= 0)) throw new Error(`The limit must be a number of calls, not ${limit}.`);
  const activities = chooseActivities(options);
  const lanes = [...new Set(activities.flatMap((activity) => activity.lanes))];
  const random = new Random(seed);
  const tally: Tally = { calls: 0, errors: 0, lastError: null, byShape: {} };
  let commented: string | null = null;
  let comments = 0;
  let stopping = false;

  function count(shape: Shape, error?: unknown): void {
    const own = tally.byShape[shape.name] ?? { calls: 0, errors: 0 };
    tally.byShape[shape.name] = own;
    const outcome = error === undefined ? "calls" : "errors";
    own[outcome] += 1;
    tally[outcome] += 1;
    if (error !== undefined) tally.lastError = `${shape.name}: ${String(error)}`;
  }

  async function send(connection: Connection, calls: Call[]): Promise<void> {
    for (const { shape, values } of calls) {
      const sql = shape.name === commented ? `${shape.sql} /* request=${seed}-${++comments} */` : shape.sql;
      try {
        await (shape.prepared ? connection.execute(sql, values) : connection.query(sql, values));
      } catch (error) {
        count(shape, error);
        throw error;
      }
      count(shape);
    }
  }

  async function run(): Promise<void> {
    let dueAtMs = performance.now();
    for (let sent = 0; sent < limit && !stopping; ) {
      dueAtMs = Math.max(dueAtMs, performance.now() - MAX_CATCH_UP_MS);
      if (dueAtMs > performance.now()) {
        await sleep(TICK_MS);
        continue;
      }
      const activity = random.weighted(activities);
      const calls = activity.shapes.map((shape) => ({ shape, values: shape.values?.(random) ?? [] }));
      const accepted = random.pick(activity.lanes).offer({
        run: (connection) => send(connection, calls),
        fail: (error) => count(activity.shapes[0] as Shape, error),
      });
      if (accepted) sent += calls.length;
      dueAtMs += (1000 * calls.length) / qps;
    }
    await Promise.all(lanes.map((lane) => lane.drained()));
  }

  function finish(): Tally {
    for (const lane of lanes) lane.close();
    return structuredClone(tally);
  }

  const abandoned = Promise.withResolvers<void>();
  const finished = Promise.race([run(), abandoned.promise]).then(finish);
  return {
    tally: () => structuredClone(tally),
    setUniqueComment(shape: string | null): void {
      if (shape !== null && !activities.some(({ shapes }) => shapes.some(({ name }) => name === shape))) {
        throw new Error(`This traffic has no shape named "${shape}".`);
      }
      commented = shape;
    },
    finished,
    stop(): Promise<Tally> {
      stopping = true;
      setTimeout(abandoned.resolve, STOP_GRACE_MS).unref();
      return finished;
    },
  };
}

function chooseActivities({
  urls,
  urlsByAccount,
  keepsConnections,
  only,
}: TrafficOptions): (Activity & { lanes: Lane[] })[] {
  const chosen = (Object.keys(WORKLOAD) as ShopAccount[]).flatMap((account) => {
    const lifeMs = keepsConnections && !urlsByAccount?.[account] ? Infinity : CONNECTION_LIFE_MS;
    const lanes = (urlsByAccount?.[account] ?? urls).map((url) => {
      const { hostname, port } = new URL(url);
      return new Lane(
        { host: hostname, port: Number(port || 3306), ...APP_ACCOUNTS[account], database: SHOP_SCHEMA },
        lifeMs,
      );
    });
    return WORKLOAD[account]
      .filter(({ shapes }) => !only || only.includes(account) || shapes.some(({ name }) => only.includes(name)))
      .map((activity) => ({ ...activity, lanes }));
  });
  if (chosen.length === 0) throw new Error(`No account or shape is named ${only?.join(" or ")}.`);
  if (chosen.some(({ lanes }) => lanes.length === 0)) throw new Error("Traffic needs at least one address.");
  return chosen;
}
