"use client";
import { type ReactNode, useCallback, useState } from "react";
import { type Axes, buildOption, MARGIN, nearest, type Series } from "#ui/chart/option.ts";
import { Swatch } from "#ui/chart/overlay.tsx";
import { Plot } from "#ui/chart/plot.tsx";

const HEIGHT = 190;

interface LineChartProps {
  title: string;
  series: Series[];
  axes: Axes;
  describeX: (x: number) => string;
}

/** A chart whose x is not the clock. Pointing at it, or its arrow keys, put each series' value in the legend. */
export function LineChart({ title, series, axes, describeX }: LineChartProps): ReactNode {
  const [width, setWidth] = useState(0);
  const [place, setPlace] = useState<number | null>(null);
  const measure = useCallback((element: HTMLDivElement) => {
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  if (!series.some(({ points }) => points.some(([, value]) => value !== null))) return null;

  const xs = [...new Set(series.flatMap(({ points }) => points.map(([x]) => x)))].sort((a, b) => a - b);
  const x = place === null ? undefined : xs[place];
  const span = axes.to - axes.from;
  function valueAt({ points }: Series, at: number): string {
    const inside = at >= (points[0]?.[0] ?? 0) && at <= (points.at(-1)?.[0] ?? 0);
    return axes.format(inside ? nearest(points, at)?.[1] : null);
  }
  const spoken = x ?? xs[0] ?? 0;

  return (
    <figure className="card min-w-0 px-4 py-3">
      <figcaption className="flex items-center justify-between gap-3">
        <span className="font-medium">{title}</span>
        {x !== undefined && <span className="text-xs text-faint">{describeX(x)}</span>}
      </figcaption>
      <div ref={measure} className="relative -ml-2" style={{ height: HEIGHT }}>
        {width > 0 && <Plot option={buildOption(series, axes)} width={width} height={HEIGHT} />}
        <div
          role="slider"
          tabIndex={0}
          aria-label={title}
          aria-valuemin={0}
          aria-valuemax={xs.length - 1}
          aria-valuenow={place ?? 0}
          aria-valuetext={[describeX(spoken), ...series.map((line) => `${line.name} ${valueAt(line, spoken)}`)].join(
            ", ",
          )}
          className="absolute cursor-crosshair touch-pan-y"
          style={MARGIN}
          onPointerMove={({ clientX, currentTarget }) => {
            const box = currentTarget.getBoundingClientRect();
            const pointed = axes.from + ((clientX - box.left) / box.width) * span;
            setPlace(
              nearest(
                xs.map((each, at) => [each, at]),
                pointed,
              )?.[1] ?? null,
            );
          }}
          onPointerLeave={() => setPlace(null)}
          onBlur={() => setPlace(null)}
          onKeyDown={({ key }) => {
            const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
            if (step) setPlace(Math.max(0, Math.min(xs.length - 1, (place ?? -1) + step)));
          }}
        >
          {x !== undefined && (
            <span
              className="absolute inset-y-0 border-l border-faint"
              style={{ left: `${((x - axes.from) / span) * 100}%` }}
            />
          )}
        </div>
      </div>
      <ul className="mt-1 flex flex-wrap gap-x-3 gap-y-1 text-xs text-muted">
        {series.map((line) => (
          <li key={line.name} className="flex min-w-0 items-center gap-1.5">
            <Swatch series={line} />
            <span className="truncate">{line.name}</span>
            <span className="w-12 shrink-0 font-medium whitespace-nowrap text-ink">
              {x !== undefined && valueAt(line, x)}
            </span>
          </li>
        ))}
      </ul>
    </figure>
  );
}
