import { RUN_FIGURES, type RunFigure, type RunUnit } from "@cachedeck/core/runs/figures";
import { DASH, type Format, formatBytes, formatMs, formatNumber, formatPercent } from "#ui/format.ts";

const FORMATS: Record<RunUnit, Format> = {
  s: (seconds) => formatMs(typeof seconds === "number" ? seconds * 1000 : null),
  ms: formatMs,
  count: formatNumber,
  ratio: (value) => value?.toFixed(2) ?? DASH,
  share: formatPercent,
  bytes: formatBytes,
};

export function formatOf(name: RunFigure): Format {
  return FORMATS[RUN_FIGURES[name].unit];
}
