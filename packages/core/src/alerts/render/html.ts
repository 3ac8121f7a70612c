import { instant, percent } from "../../words.ts";
import type { Notice, NoticeItem } from "../notices.ts";
import { type Story, storyOf } from "./text.ts";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => ENTITIES[character] ?? character);
}

const COLOUR = {
  text: "#18181b",
  muted: "#62626b",
  line: "#e4e4e7",
  accent: "#2563eb",
  bad: "#dc2626",
  good: "#15803d",
};
const SANS = "font-family:-apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif";
const MONO = "font-family:ui-monospace,Menlo,Consolas,monospace;font-size:12px;line-height:18px;word-break:break-word";
const TABLE = 'role="presentation" cellpadding="0" cellspacing="0" border="0"';
const MUTED = `class="muted" style="color:${COLOUR.muted};font-size:12px"`;
const AXIS = `class="muted" style="color:${COLOUR.muted};font-size:12px;line-height:10px"`;
/** Clients that drop style sheets keep the inline light colours. */
const DARK = `@media (prefers-color-scheme:dark){
.page{background:#0c0c0e!important}.card{background:#18181b!important;color:#f4f4f5!important}
.code{background:#232327!important}.card,.line{border-color:#34343a!important}.muted{color:#a1a1aa!important}
.link{color:#7db1ff!important}.firing{color:#f87171!important}.recovered{color:#4ade80!important}}`;
const CHART_HEIGHT = 72;

function anchor(url: string, label: string): string {
  return `<a class="link" href="${escapeHtml(url)}" style="color:${COLOUR.accent};text-decoration:none">${escapeHtml(label)}</a>`;
}

/** Bars made of table cells: mail clients strip SVG and hold images back, but all of them paint a cell. */
function renderChart({ report: { chart }, sinceMs }: NoticeItem, fellBelow: number): string {
  const [first, last] = [chart[0], chart.at(-1)];
  if (!first || !last) return "";
  const bars = chart.map(({ atMs, ratio }) => {
    const height = Math.max(2, Math.round(ratio * CHART_HEIGHT));
    const colour = atMs > sinceMs && ratio < fellBelow ? COLOUR.bad : COLOUR.accent;
    return `<td valign="bottom" style="padding:0 1px"><table ${TABLE} width="100%"><tr><td height="${height}" bgcolor="${colour}" title="${percent(ratio)}" style="height:${height}px;font-size:1px;line-height:1px">&nbsp;</td></tr></table></td>`;
  });
  const clock = (atMs: number): string => instant(atMs).slice(11);
  return `<table ${TABLE} width="100%" style="margin-top:20px">
<tr><td></td><td colspan="2" ${MUTED}>Hit ratio</td></tr>
<tr><td width="40" valign="top" ${AXIS}>100%</td>
<td class="line" colspan="2" rowspan="2" valign="bottom" height="${CHART_HEIGHT}" style="border-top:1px dashed ${COLOUR.line};border-bottom:1px solid ${COLOUR.line}"><table ${TABLE} width="100%" style="table-layout:fixed"><tr>${bars.join("")}</tr></table></td></tr>
<tr><td valign="bottom" ${AXIS}>0%</td></tr>
<tr><td></td><td ${MUTED}>${clock(first.atMs)}</td><td align="right" ${MUTED}>${clock(last.atMs)}</td></tr></table>`;
}

function renderOthers({ others, more }: Story): string {
  const rows = others.map(
    ({ title, sql, url }) =>
      `<div class="line" style="border-top:1px solid ${COLOUR.line};padding:8px 0">${anchor(url, title)}${sql ? `<div style="${MONO}">${escapeHtml(sql)}</div>` : ""}</div>`,
  );
  const heading = rows.length > 0 ? '<h2 style="margin:24px 0 8px;font-size:14px">At the same time</h2>' : "";
  return heading + rows.join("") + (more ? `<p style="margin:16px 0 0">${escapeHtml(more)}</p>` : "");
}

export function renderHtml(notice: Notice, baseUrl: string): string {
  const story = storyOf(notice, baseUrl);
  const { title, summary, sql, facts, link, silenceUrl, alertsUrl } = story;
  const [lead] = notice.items;
  const isFiring = notice.type === "firing";
  const lastRatio = lead.report.chart.at(-1)?.ratio ?? 0;
  const factRows = facts.map(
    ([label, value]) =>
      `<tr><td class="muted" width="96" valign="top" style="padding:4px 0;color:${COLOUR.muted}">${label}</td><td style="padding:4px 0">${escapeHtml(value)}</td></tr>`,
  );
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta name="color-scheme" content="light dark"><title>${escapeHtml(title)}</title><style>${DARK}</style></head>
<body class="page" style="margin:0;padding:24px 12px;background:#f4f4f5">
<table ${TABLE} align="center" width="100%" style="max-width:600px;${SANS};font-size:14px;line-height:21px">
<tr><td class="card" style="padding:24px;background:#ffffff;color:${COLOUR.text};border:1px solid ${COLOUR.line};border-radius:8px">
<div class="${notice.type}" style="font-size:12px;font-weight:600;color:${isFiring ? COLOUR.bad : COLOUR.good}">${isFiring ? "Firing" : "Recovered"}</div>
<h1 style="margin:2px 0 6px;font-size:20px;line-height:28px;font-weight:600">${escapeHtml(title)}</h1>
<p style="margin:0">${escapeHtml(summary)}</p>
${sql ? `<div class="code" style="margin-top:16px;padding:10px 12px;border-radius:6px;background:#f4f4f5;${MONO}">${escapeHtml(sql)}</div>` : ""}
${renderChart(lead, isFiring ? Number.POSITIVE_INFINITY : lastRatio * 0.85)}
<table ${TABLE} width="100%" style="margin-top:16px;color:inherit;font-size:14px;line-height:21px">${factRows.join("")}</table>
<table ${TABLE} style="margin-top:20px;font-size:14px"><tr>
<td bgcolor="${COLOUR.accent}" style="padding:8px 14px;border-radius:6px"><a href="${escapeHtml(link.url)}" style="color:#ffffff;font-weight:600;text-decoration:none">${link.label}</a></td>
${silenceUrl ? `<td style="padding-left:16px">${anchor(silenceUrl, "Silence this alert")}</td>` : ""}</tr></table>
${renderOthers(story)}
</td></tr>
<tr><td align="center" height="44" ${MUTED}>Sent by Cachedeck · ${anchor(alertsUrl, "All alerts")}</td></tr>
</table></body></html>`;
}
