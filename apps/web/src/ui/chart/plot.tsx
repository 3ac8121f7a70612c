"use client";
import type { EChartsCoreOption, EChartsType } from "echarts/core";
import { type ReactNode, useEffect, useRef, useState } from "react";

interface PlotProps {
  option: EChartsCoreOption;
  width: number;
  height: number;
}

/** Owns one ECharts instance. The library is loaded by hand, since React holds back a suspended part for 300 ms. */
export function Plot({ option, width, height }: PlotProps): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  const [chart, setChart] = useState<EChartsType>();

  useEffect(() => {
    let made: EChartsType | undefined;
    let mounted = true;
    void import("./echarts.ts").then(({ createChart }) => {
      if (!mounted || !element.current) return;
      made = createChart(element.current);
      setChart(made);
    });
    return () => {
      mounted = false;
      made?.dispose();
    };
  }, []);
  useEffect(() => chart?.resize({ width, height }), [chart, width, height]);
  useEffect(() => chart?.setOption(option, { replaceMerge: "series" }), [chart, option]);

  return <div ref={element} aria-hidden="true" className="pointer-events-none absolute inset-0" />;
}
