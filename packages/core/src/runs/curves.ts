import { formatLabels, type Labels, type ToolReport } from "./run.ts";

interface Curved {
  name: string;
  labels: Labels;
  report: ToolReport;
}

export interface Curve {
  name: string;
  points: { threads: number; qps: number | null; p95Ms: number | null }[];
}

function threadsOf({ report }: Curved): number[] {
  return (report.sysbench?.passes ?? []).flatMap(({ threads }) => threads ?? []);
}

function curveOf(name: string, runs: readonly Curved[]): Curve {
  // Where a thread count was run again, as after a warm-up, the last pass stands.
  const passes = new Map(
    runs.flatMap(({ report }) => report.sysbench?.passes ?? []).map((pass) => [pass.threads, pass]),
  );
  const points = [...passes.values()].flatMap(({ threads, qps, p95Ms }) => (threads ? [{ threads, qps, p95Ms }] : []));
  return { name, points: points.sort((a, b) => a.threads - b.threads) };
}

/** Throughput and p95 against threads. Runs that differ only in their threads, by their labels, share one curve. */
export function concurrencyCurves(runs: readonly Curved[]): Curve[] {
  const byLabels = Map.groupBy(
    runs.filter((run) => threadsOf(run).length > 0),
    ({ labels: { threads, ...others } }) => formatLabels(others).sort().join(", "),
  );
  const curves = [...byLabels].flatMap(([labels, group]) => {
    const counts = group.flatMap((run) => [...new Set(threadsOf(run))]);
    const joins = group.length > 1 && new Set(counts).size === counts.length;
    return joins ? [curveOf(labels || "Runs without labels", group)] : group.map((run) => curveOf(run.name, [run]));
  });
  return new Set(runs.flatMap(threadsOf)).size > 1 ? curves : [];
}
