import { LineChart } from "echarts/charts";
import { GridComponent } from "echarts/components";
import { type EChartsType, init, use } from "echarts/core";
import { SVGRenderer } from "echarts/renderers";

use([LineChart, GridComponent, SVGRenderer]);

/** Draws in SVG, where colours can be CSS variables. */
export function createChart(element: HTMLElement): EChartsType {
  return init(element, null, { renderer: "svg" });
}
