/** CSS variables, so that a chart follows the theme without being redrawn. */
export const COLORS = {
  cache: "var(--color-cache)",
  database: "var(--color-database)",
  accent: "var(--color-accent)",
  neutral: "var(--color-faint)",
  warn: "var(--color-warn)",
  danger: "var(--color-danger)",
};

export type ChartColor = keyof typeof COLORS;
