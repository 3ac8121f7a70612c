import type { NodeTarget } from "@cachedeck/core/fleet/node";
import type { BackendDelta, BackendPoll } from "@cachedeck/core/fleet/poll";
import { parseNodeUrl } from "@cachedeck/core/fleet/url";
import { connectTo } from "@cachedeck/lab/servers/client";
import type { MysqlServer } from "@cachedeck/lab/servers/mysql";
import type { ConnectOptions } from "../engine.ts";
import type { Baseline } from "./poll.ts";

/** Set MYSQL_FLAVOUR to 8.0 or 9 to run the MySQL tests on that release. */
export const FLAVOUR = (process.env.MYSQL_FLAVOUR ?? "8.4") as MysqlServer["flavour"];

export const OPTIONS: ConnectOptions = {
  installationId: "test",
  observeOnly: false,
  enableCpuTiming: true,
  enableSampling: true,
  timeoutMs: 30_000,
};

export function targetOf(url: string, overrides: Partial<NodeTarget> = {}): NodeTarget {
  return { ...parseNodeUrl(url), schema: null, tls: { mode: "preferred" }, ...overrides };
}

/** Runs statements as an application. The ping waits for the last one's statistics, which trail its answer. */
export async function runTraffic(server: MysqlServer, statements: string[]): Promise<void> {
  const connection = await connectTo(server.urlFor("app"));
  for (const sql of statements) await connection.query(sql);
  await connection.ping();
  await connection.end();
}

export function repeat(sql: string, times: number): string[] {
  return Array.from({ length: times }, () => sql);
}

/** The poll's baseline, as if its histograms had been read long ago. */
export function withHistogramsDue(poll: BackendPoll): Baseline {
  const baseline = poll.baseline as Baseline;
  return { ...baseline, histograms: baseline.histograms && { ...baseline.histograms, readAtS: 0 } };
}

export function digestOf(poll: BackendPoll, marker: string): string | undefined {
  return poll.texts.find(({ text }) => text.includes(marker))?.digest;
}

export function deltaOf(poll: BackendPoll, digest: string | undefined): BackendDelta | undefined {
  return poll.deltas.find((delta) => delta.digest === digest);
}
