import type { QueryRow } from "@cachedeck/api/history/outputs";
import type { QueryInfo } from "@cachedeck/api/queries/describe";
import type { Note } from "@cachedeck/core/history/notes";
import { cores } from "@cachedeck/core/words";
import { Command } from "commander";
import type { Api } from "../client/api.ts";
import { chosenClusters, clusterPath } from "../client/clusters.ts";
import { apiFromEnvironment } from "../client/connect.ts";
import { type Column, formatTable } from "../client/table.ts";
import { say, sayJson } from "../terminal.ts";
import { clusterOption, jsonOption, wholeNumber } from "./options.ts";

const PAGE_SIZE = 500;
const MARKS: Record<Note["kind"], string> = { unknown: "", "at-least": "≥", "at-most": "≤", estimate: "~" };
const amount = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

type Figure = "calls" | "hitRatio" | "p95Ms" | "cpuMsPerCall";
type Row = QueryInfo &
  Pick<QueryRow, "opportunity"> &
  Record<Figure, number | null> & { cluster: string; notes: Partial<Record<Figure, Note>> };
type Page = { items: Row[]; total: number; from: string; to: string; nextCursor: string | null };

function figure(title: string, name: Figure, format: (value: number) => string): Column<Row> {
  function cell(row: Row): string | null {
    const value = row[name];
    return value === null ? null : `${MARKS[row.notes[name]?.kind ?? "unknown"]}${format(value)}`;
  }
  return { title, cell, align: "right" };
}

function wouldFree({ opportunity }: Row): string | null {
  const saved = opportunity?.cpuSavedCores ?? opportunity?.timeSavedCores ?? null;
  return saved === null ? null : cores(Number(saved.toFixed(4)));
}

const COLUMNS: Column<Row>[] = [
  { title: "ID", cell: ({ id }) => String(id), align: "right" },
  { title: "CLUSTER", cell: ({ cluster }) => cluster },
  figure("CALLS", "calls", (calls) => calls.toLocaleString("en")),
  figure("HITS", "hitRatio", (ratio) => `${(ratio * 100).toFixed(1)}%`),
  figure("P95 MS", "p95Ms", amount.format),
  figure("CPU MS", "cpuMsPerCall", amount.format),
  { title: "WOULD FREE", cell: wouldFree, align: "right" },
  { title: "VERDICT", cell: ({ verdict }) => verdict },
  { title: "CACHE", cell: ({ cache }) => cache?.state ?? "" },
  { title: "QUERY", cell: ({ text }) => text },
];

async function readQueries(api: Api, cluster: string, limit: number, filters: object): Promise<Page> {
  const items: Row[] = [];
  let page: Page | undefined;
  do {
    const input: Record<string, unknown> = {
      ...filters,
      cursor: page?.nextCursor,
      limit: Math.min(limit - items.length, PAGE_SIZE),
    };
    page = await api<Page>("GET", `${clusterPath(cluster)}/queries`, input);
    items.push(...page.items.map((item) => ({ ...item, cluster })));
  } while (page.nextCursor && items.length < limit);
  return { ...page, items };
}

export const queriesCommand = new Command("queries")
  .description("list queries with their figures")
  .addOption(clusterOption())
  .option("--from <time>", "ISO 8601, or such as now-1h", "now-15m")
  .option("--to <time>", "ISO 8601, or such as now-5m", "now")
  .option("--search <text>", "a part of the SQL, in any letter case")
  .option("--schema <name>", "only this schema")
  .option("--account <name>", "only those that this account sends")
  .option(
    "--sort <figure>",
    "cpu (the default), opportunity, calls, hitRatio, p95Ms, cpuMsPerCall, cpuSavedCores and more",
  )
  .option("--limit <count>", "for each cluster", wholeNumber(1, 100_000), 25)
  .addOption(jsonOption())
  .action(async ({ cluster, limit, json, ...filters }) => {
    const api = apiFromEnvironment();
    const clusters = await chosenClusters(api, cluster);
    const pages = await Promise.all(clusters.map((name) => readQueries(api, name, limit, filters)));
    const items = pages.flatMap((page) => page.items);
    const total = pages.reduce((sum, page) => sum + page.total, 0);
    if (json) return sayJson({ items, total, from: pages[0]?.from ?? null, to: pages[0]?.to ?? null });
    if (items.length === 0)
      return say(clusters.length > 0 ? "No queries match in this range." : "There are no clusters yet.");
    say(formatTable(COLUMNS, items));
    if (total > items.length) say(`${items.length} of ${total} queries. Raise --limit for more.`);
  });
