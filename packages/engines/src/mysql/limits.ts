import type { Problem } from "@cachedeck/core/fleet/node";
import type { Instruments } from "./instruments.ts";
import type { Server } from "./server.ts";

export interface ServerState {
  instruments: Instruments;
  queryCacheOn: boolean;
  replicationVisible: boolean;
  digestTableFull: boolean;
}

/** What this backend cannot measure, and the remedy. */
export function listLimits(server: Server, state: ServerState): Problem[] {
  const limits = server.performanceSchema ? measurementLimits(server, state) : [PERFORMANCE_SCHEMA_OFF];
  if (!state.replicationVisible) {
    limits.push({
      code: "replication-hidden",
      message: "The account may not read replication status, so replica lag is not measured.",
      fix: `Grant it ${server.product === "MariaDB" ? "SLAVE MONITOR" : "REPLICATION CLIENT"} ON *.*.`,
    });
  }
  return limits;
}

const PERFORMANCE_SCHEMA_OFF: Problem = {
  code: "performance-schema-off",
  message: "performance_schema is off, so there are figures for the whole server but none by query.",
  fix: "Set performance_schema=ON in its configuration and restart it.",
};

function measurementLimits(server: Server, { instruments, queryCacheOn, digestTableFull }: ServerState): Problem[] {
  const name = `${server.product} ${server.version}`;
  const tables = server.product === "MariaDB" ? "setup_consumers and setup_instruments" : "setup_consumers";
  const allow = (option: string): string =>
    `Enable ${option} for this node and grant its account UPDATE on performance_schema's ${tables}`;
  const candidates: (Problem | false)[] = [
    !instruments.digests && {
      code: "digests-off",
      message: "The server is not counting statements by digest, so there are no figures by query.",
      fix: "Enable global_instrumentation and statements_digest in performance_schema.setup_consumers.",
    },
    digestTableFull && {
      code: "digest-table-full",
      message: 'The digest table is full, so statements that it has not seen before are counted together as "other".',
      fix: "Truncate events_statements_summary_by_digest, or raise performance_schema_digests_size and restart.",
    },
    !server.hasCpuTime && {
      code: "no-cpu-time",
      message: `${name} does not measure CPU by query.`,
      fix: "Go by backend time instead. CPU by query needs MySQL 8.0.28 or later.",
    },
    server.hasCpuTime &&
      !instruments.cpu && {
        code: "cpu-timing-off",
        message: "CPU timing is off, so CPU by query is not measured.",
        fix: `${allow("CPU timing")}, or start it with performance-schema-consumer-events-statements-cpu=ON.`,
      },
    !server.hasHistograms && {
      code: "no-histograms",
      message: `${name} keeps no latency histogram by query, so there is a mean but no p95.`,
      fix: "p95 needs MySQL 8.0 or later.",
    },
    !server.digestsPrepared && {
      code: "prepared-unattributed",
      message: `${name} counts executions of prepared statements only in total, not by query.`,
      fix: "Have the driver prepare on the client side. MySQL 9.6 counts them by query.",
    },
    !instruments.transactions && {
      code: "transactions-unseen",
      message: "Statement history is off, so the server cannot show which queries run inside transactions.",
      fix: `${allow("sampling")}.`,
    },
    !instruments.sampling && {
      code: "sampling-off",
      message: "The long statement history is off, so recent statements cannot be sampled.",
      fix: `${allow("sampling")}, or start it with performance-schema-consumer-events-statements-history-long=ON.`,
    },
    queryCacheOn &&
      !instruments.lockWait && {
        code: "lock-wait-unmeasured",
        message: "Time spent waiting for the query cache's lock is not measured.",
        fix: `${allow("CPU timing")}.`,
      },
  ];
  return candidates.filter((limit) => limit !== false);
}
