import { setTimeout as sleep } from "node:timers/promises";
import type { CacheInfo } from "@cachedeck/api/caches/outputs";
import type { QueryInfo } from "@cachedeck/api/queries/describe";
import { Argument, Command } from "commander";
import type { Api } from "../client/api.ts";
import { chosenClusters, clusterPath } from "../client/clusters.ts";
import { apiFromEnvironment } from "../client/connect.ts";
import { type Column, formatTable } from "../client/table.ts";
import { escapeText, say, sayJson } from "../terminal.ts";
import { clusterOption, jsonOption, wholeNumber } from "./options.ts";

const WAIT_MS = 15_000;
const POLL_MS = 100;
const NOT_IN_PLACE = ["applying", "partial", "failed"];

type Row = QueryInfo & { cluster: string; cache: CacheInfo };
type Options = { json?: boolean; wait: boolean };

async function ttlFormatter(): Promise<(cache: CacheInfo) => string> {
  const { formatDuration } = await import("@cachedeck/core/time/duration");
  return ({ kind, ttlMs }) => (kind === "ttl" ? formatDuration(ttlMs) : kind);
}

function cachePath(queryId: number): string {
  return `/queries/${queryId}/cache`;
}

/** Reports what the nodes hold after a change, and fails unless all of them have it. */
async function report(api: Api, queryId: number, { json, wait }: Options): Promise<void> {
  const deadline = Date.now() + (wait ? WAIT_MS : 0);
  const read = (): Promise<CacheInfo> => api("GET", cachePath(queryId), { includeRemoved: true });
  let cache = await read();
  while (cache.state === "applying" && Date.now() < deadline) {
    await sleep(POLL_MS);
    cache = await read();
  }
  if (wait && NOT_IN_PLACE.includes(cache.state)) process.exitCode = 1;
  if (json) return sayJson(cache);
  if (cache.state === "removed") return say(`Query ${queryId}: cache removed`);
  const lines = [
    `Query ${queryId}: ${cache.state}, ${(await ttlFormatter())(cache)} on ${cache.engine}`,
    ...cache.nodes.map(
      ({ name, state, problem }) => `  ${name}: ${state}${problem ? `. ${problem.message} ${problem.fix}` : ""}`,
    ),
    ...cache.diagnosis.map(({ message }) => `  ${message}`),
  ];
  say(lines.map(escapeText).join("\n"));
}

export const cacheCommand = new Command("cache").description("create, change and list caches");

function changeCommand(name: string, description: string): Command {
  return cacheCommand
    .command(name)
    .description(description)
    .addArgument(new Argument("<query-id>", "from `cachedeck queries`").argParser(wholeNumber(1, 2 ** 31 - 1)))
    .option("--no-wait", "return without waiting for the nodes to confirm")
    .addOption(jsonOption());
}

function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

changeCommand("create", "cache a query, or change its cache")
  .option("--ttl <duration>", "such as 30s (default: the advisor's suggestion, or 5s)")
  .option("--engine <engine>", "proxysql or readyset (default: the safest that sees the query)")
  .option("--kind <kind>", "ttl or deep")
  .option("--refresh <duration>", "refresh entries in the background at this age, where the engine can")
  .option("--account <name>", "only this account; repeatable", repeated)
  .option("--node <name>", "only this node; repeatable", repeated)
  .option("--expires-in <duration>", "remove the cache after this long")
  .option("--accept <reason>", "accept a caution, by its code; repeatable", repeated)
  .action(async (queryId, { json, wait, account, node, ...request }) => {
    const api = apiFromEnvironment();
    await api("PUT", cachePath(queryId), { ...request, accounts: account, nodes: node });
    await report(api, queryId, { json, wait });
  });

changeCommand("ttl", "change a cache's TTL")
  .argument("<duration>", "such as 30s")
  .action(async (queryId, ttl, options) => {
    const api = apiFromEnvironment();
    // A PUT alone would create a cache on a mistyped id.
    await api("GET", cachePath(queryId));
    await api("PUT", cachePath(queryId), { ttl });
    await report(api, queryId, options);
  });

for (const [name, description, method, suffix] of [
  ["pause", "take a cache off its nodes and keep its settings", "POST", "/pause"],
  ["resume", "put a paused cache back", "POST", "/resume"],
  ["drop", "remove a cache", "DELETE", ""],
] as const) {
  changeCommand(name, description).action(async (queryId, options) => {
    const api = apiFromEnvironment();
    await api(method, cachePath(queryId) + suffix);
    await report(api, queryId, options);
  });
}

cacheCommand
  .command("list")
  .description("list caches and their observed state")
  .addOption(clusterOption())
  .addOption(jsonOption())
  .action(async (options) => {
    const api = apiFromEnvironment();
    const items: Row[] = [];
    for (const cluster of await chosenClusters(api, options.cluster)) {
      const listed = await api<{ items: Row[] }>("GET", `${clusterPath(cluster)}/caches`);
      items.push(...listed.items.map((item) => ({ ...item, cluster })));
    }
    if (options.json) return sayJson({ items });
    if (items.length === 0) return say("There are no caches. Create one with: cachedeck cache create QUERY-ID");
    const formatTtl = await ttlFormatter();
    const columns: Column<Row>[] = [
      { title: "ID", cell: ({ id }) => String(id), align: "right" },
      { title: "CLUSTER", cell: ({ cluster }) => cluster },
      { title: "STATE", cell: ({ cache }) => cache.state },
      { title: "TTL", cell: ({ cache }) => formatTtl(cache), align: "right" },
      { title: "ENGINE", cell: ({ cache }) => cache.engine },
      { title: "OWNER", cell: ({ cache }) => cache.owner },
      { title: "QUERY", cell: ({ text }) => text },
    ];
    say(formatTable(columns, items));
  });
