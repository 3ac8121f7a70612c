import { clip, instant, plural, roughly } from "../../words.ts";
import { alertPath } from "../alert.ts";
import type { MessageContent, Notice, NoticeItem } from "../notices.ts";

/** A notice's wording, the same in every medium. Every string is plain text. */
export interface Story {
  title: string;
  summary: string;
  sql: string | null;
  facts: [label: string, value: string][];
  link: { label: string; url: string };
  silenceUrl: string | null;
  others: { title: string; sql: string | null; url: string }[];
  /** What the list of others leaves out. */
  more: string | null;
  alertsUrl: string;
}

/** Gmail hides the end of a message of more than 100 KB. */
const MAX_SQL_LENGTH = 1200;

function titleOf({ report, endedMs }: NoticeItem): string {
  return endedMs === null ? report.title : report.recoveredTitle;
}

export function subjectOf(content: MessageContent): string {
  if (content.type === "letter") return clip(content.subject, 200);
  const {
    items: [lead],
    total,
    type,
  } = content;
  const title = type === "recovered" ? `Recovered: ${titleOf(lead)}` : titleOf(lead);
  const detail = total > 1 ? `, and ${total - 1} more` : lead.report.sql ? `: ${clip(lead.report.sql, 60)}` : "";
  return clip(`[Cachedeck ${lead.report.cluster}] ${title}${detail}`, 200);
}

export function storyOf({ items: [lead, ...rest], total, othersFiring }: Notice, baseUrl: string): Story {
  const { report, sinceMs, endedMs } = lead;
  const urlOf = (item: NoticeItem): string => baseUrl + alertPath(item);
  const facts: Story["facts"] = [
    ["Cluster", report.cluster],
    [endedMs === null ? "Since" : "Began", instant(sinceMs)],
  ];
  if (endedMs === null) {
    facts.push(...report.causes.map((cause): [string, string] => ["Likely cause", cause]));
    if (report.extraLoad) facts.push(["Extra load", report.extraLoad]);
  } else {
    facts.push(["Recovered", `${instant(endedMs)}, after ${roughly(endedMs - sinceMs)}`]);
  }
  const unlisted = total - 1 - rest.length;
  const more = [
    unlisted > 0 ? `And ${unlisted} more.` : "",
    othersFiring > 0
      ? `${plural(othersFiring, "other alert")} in this cluster ${othersFiring === 1 ? "is" : "are"} firing.`
      : "",
  ];
  return {
    title: titleOf(lead),
    summary: endedMs === null ? report.summary : `The alert “${report.title}” has ended.`,
    sql: report.sql && clip(report.sql, MAX_SQL_LENGTH),
    facts,
    link: { label: lead.nodeId === null ? "Open the query" : "Open the node", url: urlOf(lead) },
    silenceUrl: endedMs === null ? `${baseUrl}/alerts?silence=${lead.id}` : null,
    others: rest.map((item) => ({
      title: titleOf(item),
      sql: item.report.sql && clip(item.report.sql, 100),
      url: urlOf(item),
    })),
    more: more.join(" ").trim() || null,
    alertsUrl: `${baseUrl}/alerts`,
  };
}

const BARS = "▁▂▃▄▅▆▇█";

export function sparkline({ items: [lead] }: Notice): string {
  return lead.report.chart.map(({ ratio }) => BARS[Math.round(ratio * (BARS.length - 1))]).join("");
}

export function paragraphs(parts: readonly (string | null)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function renderText(notice: Notice, baseUrl: string): string {
  const { title, summary, sql, facts, link, silenceUrl, others, more, alertsUrl } = storyOf(notice, baseUrl);
  const chart = sparkline(notice);
  return paragraphs([
    title,
    summary,
    sql && `    ${sql}`,
    chart && `Hit ratio: ${chart}`,
    facts.map(([label, value]) => `${label}: ${value}`).join("\n"),
    `${link.label}: ${link.url}${silenceUrl ? `\nSilence this alert: ${silenceUrl}` : ""}`,
    others.length > 0 ? "At the same time:" : null,
    ...others.map((other) => `- ${other.title}${other.sql ? `: ${other.sql}` : ""}\n  ${other.url}`),
    more,
    `All alerts: ${alertsUrl}`,
  ]);
}
