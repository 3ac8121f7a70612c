"use client";
import { LineChart } from "echarts/charts";
import { GridComponent } from "echarts/components";
import { type EChartsCoreOption, type EChartsType, init, use } from "echarts/core";
import { SVGRenderer } from "echarts/renderers";
import { type ReactNode, useEffect, useRef } from "react";

use([LineChart, GridComponent, SVGRenderer]);

export interface PlotProps {
  option: EChartsCoreOption;
  width: number;
  height: number;
}

/** Owns one ECharts instance. It draws in SVG, where colours can be CSS variables. */
export function Plot({ option, width, height }: PlotProps): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  const chart = useRef<EChartsType>(null);

  useEffect(() => {
    chart.current = init(element.current, null, { renderer: "svg" });
    return () => chart.current?.dispose();
  }, []);
  useEffect(() => chart.current?.resize({ width, height }), [width, height]);
  useEffect(() => chart.current?.setOption(option, { replaceMerge: "series" }), [option]);

  return <div ref={element} aria-hidden="true" className="pointer-events-none absolute inset-0" />;
}
