"use client";
import type { ReactNode } from "react";
import { useCacheControls } from "#caches/controls.ts";
import { useRange } from "#time/range.ts";
import { trpcClient } from "#trpc/client.tsx";
import { Loaded } from "#ui/states.tsx";
import { ChartGrid, ChartSkeleton, FigureChart } from "./chart.tsx";
import { CsvButton } from "./csv.tsx";
import { useHistory, useMarkers } from "./history.ts";

/** The cluster's calls and backend CPU, each split into what the caches take and what the database does. */
export function LoadCharts({ height }: { height: number }): ReactNode {
  const { name } = useCacheControls().cluster;
  const { range, zoom } = useRange();
  const series = useHistory({ name }, range);
  const markers = useMarkers({ name }, range);
  const csv = (
    <CsvButton size="sm" what="the charts" read={() => trpcClient.history.clusterSeriesCsv.query({ name, ...range })} />
  );
  const skeleton = (
    <ChartGrid>
      <ChartSkeleton height={height} />
      <ChartSkeleton height={height} />
    </ChartGrid>
  );
  return (
    <Loaded query={series} skeleton={skeleton}>
      {(history) => (
        <ChartGrid>
          <FigureChart figure="callsPerSecond" history={history} markers={markers} height={height} onZoom={zoom} />
          <FigureChart
            figure="cpuCores"
            actions={csv}
            history={history}
            markers={markers}
            height={height}
            onZoom={zoom}
          />
        </ChartGrid>
      )}
    </Loaded>
  );
}
