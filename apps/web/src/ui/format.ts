export const DASH = "–";

/** Every formatter shows an unknown value as a dash. */
export type Format = (value: number | null | undefined) => string;

const threeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const compact = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3, notation: "compact" });
const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const oneDecimal = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });

function known(format: (value: number) => string): Format {
  return (value) => (value === null || value === undefined || !Number.isFinite(value) ? DASH : format(value));
}

/** Uses the largest unit that the value fills. Units come smallest first. */
function scaled(units: [[size: number, name: string], ...[size: number, name: string][]]): Format {
  return known((value) => {
    const magnitude = Math.abs(value) || 1;
    const [size, name] = units.findLast(([size]) => magnitude >= size * 0.9995) ?? units[0];
    return `${threeDigits.format(value / size)} ${name}`;
  });
}

/** Three significant digits: 0.25, 12.3, 4.56K. */
export const formatNumber = known((value) => {
  if (value !== 0 && Math.abs(value) < 0.001) return value > 0 ? "<0.001" : ">-0.001";
  return Math.abs(value) < 0.1 ? String(Number(value.toFixed(3))) : compact.format(value);
});

/** An exact count: 12,345. */
export const formatCount = known((value) => whole.format(value));

export const formatRate = known((perSecond) => `${formatNumber(perSecond)}/s`);

export const formatCores = known((cores) => `${formatNumber(cores)} ${formatNumber(cores) === "1" ? "core" : "cores"}`);

/** Takes a ratio from 0 to 1. Only exactly none and exactly all show as 0% and 100%. */
export const formatPercent = known((ratio) => {
  if (ratio > 0 && ratio < 0.0005) return "<0.1%";
  if (ratio >= 0.9995 && ratio < 1) return ">99.9%";
  return `${oneDecimal.format(ratio * 100)}%`;
});

/** Takes a relative change: 0.12 is "+12%". */
export const formatChange = known((change) => `${change < 0 ? "−" : "+"}${formatPercent(Math.abs(change))}`);

export const formatMs = scaled([
  [0.001, "µs"],
  [1, "ms"],
  [1000, "s"],
  [60_000, "min"],
  [3_600_000, "h"],
  [86_400_000, "d"],
]);

export const formatBytes = scaled([
  [1, "B"],
  [2 ** 10, "KiB"],
  [2 ** 20, "MiB"],
  [2 ** 30, "GiB"],
  [2 ** 40, "TiB"],
]);

/** "1 node", "2 queries". */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}
