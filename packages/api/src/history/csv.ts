import { type CsvCell, toCsv } from "@cachedeck/core/history/csv";
import { localTime } from "@cachedeck/core/history/windows";
import { readRowFigures } from "@cachedeck/db/history/list";
import type { Store } from "@cachedeck/db/store";
import { byId, byName } from "../fleet/inputs.ts";
import { describeQueries } from "../queries/describe.ts";
import { operationsIn, viewerProcedure } from "../trpc.ts";
import { chartCluster, chartQuery } from "./charts.ts";
import { comparePeriods } from "./compare.ts";
import { chart, compareInput, periodOf, type RankingInput, rankingInput } from "./inputs.ts";
import { rankAsAsked } from "./list.ts";
import { type CsvFile, csvFile, isoPeriod, type Series } from "./outputs.ts";
import { comparisonCsv, FIGURE_HEADER, figureCells, filenameOf } from "./sheets.ts";

const operation = operationsIn("History");

/** Each id is a parameter of one statement, and PostgreSQL takes 65,535 at most. */
const IDS_PER_READ = 10_000;

async function queriesCsv(store: Store, input: RankingInput): Promise<CsvFile> {
  const ranking = await rankAsAsked(store, input, periodOf(input));
  const figures = await readRowFigures(ranking, ranking.queryIds);
  const rows: CsvCell[][] = [];
  for (let start = 0; start < ranking.queryIds.length; start += IDS_PER_READ) {
    const ids = ranking.queryIds.slice(start, start + IDS_PER_READ);
    const infos = await describeQueries(store.prisma, ids);
    for (const id of ids) {
      const [info, row] = [infos.get(id), figures.get(id)];
      if (!info || !row) continue;
      const { schema, accounts, text, verdict, cache } = info;
      rows.push([
        id,
        schema,
        accounts.join(" "),
        text,
        verdict,
        cache?.state ?? null,
        row.cpuShare,
        ...figureCells(row),
      ]);
    }
  }
  return {
    filename: filenameOf(`${input.name}-queries`, isoPeriod(ranking)),
    text: toCsv(["id", "schema", "accounts", "text", "verdict", "cache", "cpuShare", ...FIGURE_HEADER], rows),
  };
}

function seriesCsv(subject: string, series: Series, timeZone = "UTC"): CsvFile {
  const rows = series.points.map((point) => [
    localTime(Date.parse(point.at), timeZone),
    point.durationMs,
    point.coverage,
    ...figureCells(point),
  ]);
  return {
    filename: filenameOf(subject, series),
    text: toCsv(["at", "durationMs", "coverage", ...FIGURE_HEADER], rows),
  };
}

export const csvProcedures = {
  queriesCsv: viewerProcedure
    .meta(operation("GET", "/clusters/{name}/queries/csv", "Export every matching query"))
    .input(rankingInput)
    .output(csvFile)
    .query(({ ctx, input }) => queriesCsv(ctx.store, input)),

  querySeriesCsv: viewerProcedure
    .meta(operation("GET", "/queries/{id}/series/csv", "Export a query's series"))
    .input(byId.extend(chart))
    .output(csvFile)
    .query(async ({ ctx, input }) =>
      seriesCsv(`query-${input.id}`, await chartQuery(ctx.store, input), input.timeZone),
    ),

  clusterSeriesCsv: viewerProcedure
    .meta(operation("GET", "/clusters/{name}/series/csv", "Export a cluster's series"))
    .input(byName.extend(chart))
    .output(csvFile)
    .query(async ({ ctx, input }) => seriesCsv(input.name, await chartCluster(ctx.store, input), input.timeZone)),

  compareCsv: viewerProcedure
    .meta(operation("GET", "/clusters/{name}/compare/csv", "Export a comparison"))
    .input(compareInput)
    .output(csvFile)
    .query(async ({ ctx, input }) => comparisonCsv(await comparePeriods(ctx.store, input))),
};
