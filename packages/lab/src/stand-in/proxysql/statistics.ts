import type { Statement } from "../wire/upstream.ts";
import { type Digest, formatDigest } from "./digest.ts";
import { spookyHash } from "./spooky.ts";

type Caller = { schemaname: string; username: string };

type DigestRow = Caller & {
  hostgroup: number;
  client_address: string;
  digest: string;
  digest_text: string;
  count_star: number;
  first_seen: number;
  last_seen: number;
  sum_time: number;
  min_time: number;
  max_time: number;
  sum_rows_affected: number;
  sum_rows_sent: number;
};

export type PreparedRow = Caller & {
  global_stmt_id: number;
  digest: string;
  ref_count_client: number;
  ref_count_server: number;
  num_columns: number;
  num_params: number;
  query: string;
};

export interface Outcome {
  hostgroup: number;
  timeUs: number;
  rowsSent: number;
  rowsAffected: number;
}

export class Statistics {
  readonly startedAtMs = Date.now();
  readonly digests = new Map<string, DigestRow>();
  readonly prepared = new Map<string, PreparedRow>();
  readonly counters = {
    Questions: 0,
    Client_Connections_connected: 0,
    Client_Connections_created: 0,
    Com_frontend_stmt_prepare: 0,
    Com_frontend_stmt_execute: 0,
    Com_frontend_stmt_close: 0,
  };

  record(caller: Caller & { client_address: string }, digest: Digest, outcome: Outcome): void {
    const { hostgroup, timeUs } = outcome;
    const now = Math.floor(Date.now() / 1000);
    const key = [hostgroup, caller.schemaname, caller.username, caller.client_address, digest.id].join("\0");
    const row = this.digests.get(key) ?? {
      ...caller,
      hostgroup,
      digest: digest.id,
      digest_text: digest.text,
      count_star: 0,
      first_seen: now,
      last_seen: now,
      sum_time: 0,
      min_time: timeUs,
      max_time: 0,
      sum_rows_affected: 0,
      sum_rows_sent: 0,
    };
    this.digests.set(key, row);
    row.count_star += 1;
    row.last_seen = now;
    row.sum_time += timeUs;
    row.min_time = Math.min(row.min_time, timeUs);
    row.max_time = Math.max(row.max_time, timeUs);
    row.sum_rows_affected += outcome.rowsAffected;
    row.sum_rows_sent += outcome.rowsSent;
  }

  /** The row stays after its last client has gone. Its digest is not the one in the digest table. */
  recordPrepared(caller: Caller, { sql, columns, parameters }: Statement): PreparedRow {
    const key = [caller.username, caller.schemaname, sql].join("\0");
    const row = this.prepared.get(key) ?? {
      ...caller,
      global_stmt_id: this.prepared.size + 1,
      digest: formatDigest(spookyHash(Buffer.from(key))),
      ref_count_client: 0,
      ref_count_server: 1,
      num_columns: columns,
      num_params: parameters,
      query: sql,
    };
    this.prepared.set(key, row);
    row.ref_count_client += 1;
    return row;
  }
}
