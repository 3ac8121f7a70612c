import type { ReactNode } from "react";
import { Skeleton } from "../states.tsx";
import { Overlay, type OverlayProps, Swatch } from "./overlay.tsx";
import { Plot } from "./plot.tsx";

/** What a chart's card adds to the height of its plot. */
const FRAME_PX = 46;

export interface ChartProps extends OverlayProps {
  title: string;
  /** Beside the title: the figure for the whole range. */
  summary?: ReactNode;
  /** Under the value axis: what the ticks are in. */
  unit?: string;
  /** Shown when no point has a value. */
  empty?: string;
  height: number;
  actions?: ReactNode;
}

/** Lines in a card, with a legend and a readout that follows the pointer or the arrow keys. */
export function Chart({ title, summary, unit, empty, height, actions, ...overlay }: ChartProps): ReactNode {
  const { series, axes } = overlay;
  const measured = series.some(({ points }) => points.some(([, value]) => value !== null));
  return (
    <figure className="card flex min-w-0 flex-col justify-between px-4 pt-3 pb-2">
      <figcaption className="flex min-h-6 flex-wrap items-center gap-x-3 gap-y-1">
        <span className="font-medium">{title}</span>
        {summary && <span className="text-muted">{summary}</span>}
        <span className="ml-auto flex flex-wrap items-center gap-x-3 text-xs text-muted">
          {series.length > 1 &&
            series.map((line) => (
              <span key={line.name} className="flex items-center gap-1.5">
                <Swatch series={line} />
                <span className="max-w-56 truncate">{line.name}</span>
              </span>
            ))}
          {actions}
        </span>
      </figcaption>
      <div className="relative -ml-2" style={{ height }}>
        {measured ? (
          <>
            <Plot series={series} axes={axes} />
            <span className="absolute bottom-0 left-2 text-[10px]/4 text-faint">{unit}</span>
            <Overlay {...overlay} />
          </>
        ) : (
          <p className="grid h-full place-items-center px-8 text-center text-balance text-faint">
            {empty ?? "Nothing was measured."}
          </p>
        )}
      </div>
    </figure>
  );
}

export function ChartGrid({ children }: { children: ReactNode }): ReactNode {
  return <div className="grid gap-3 empty:hidden md:grid-cols-2 md:*:last:odd:col-span-2">{children}</div>;
}

/** Holds the place of a grid of charts of that height. */
export function ChartSkeletons({ count, height }: { count: number; height: number }): ReactNode {
  return (
    <div role="status" aria-label="Loading the charts">
      <ChartGrid>
        {[...Array(count).keys()].map((place) => (
          <div key={place} className="card flex flex-col gap-3 p-4" style={{ height: height + FRAME_PX }}>
            <Skeleton className="h-3 w-24" />
            <Skeleton className="flex-1 opacity-50" />
          </div>
        ))}
      </ChartGrid>
    </div>
  );
}
