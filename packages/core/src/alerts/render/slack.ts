import { clip } from "../../words.ts";
import type { MessageContent } from "../notices.ts";
import { paragraphs, renderText, sparkline, storyOf, subjectOf } from "./text.ts";

/** Slack refuses a longer section. */
const MAX_SECTION_LENGTH = 3000;

/** The three characters from which Slack builds links and mentions. */
function escapeText(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** Plain text, because mrkdwn has no escape for the asterisks and backticks in SQL. */
function section(text: string): object {
  const fitting = text.length > MAX_SECTION_LENGTH ? `${text.slice(0, MAX_SECTION_LENGTH - 1)}…`.toWellFormed() : text;
  return { type: "section", text: { type: "plain_text", text: fitting, emoji: false } };
}

/** An incoming-webhook body. Receivers that ignore `blocks` find the whole message in `text`. */
export function renderSlack(content: MessageContent, baseUrl: string): object {
  if (content.type === "letter")
    return { text: escapeText(paragraphs([content.subject, content.text])), mrkdwn: false };
  const { summary, sql, facts, link, silenceUrl, others, more } = storyOf(content, baseUrl);
  const texts = [
    paragraphs([summary, sql, sparkline(content)]),
    facts.map(([label, value]) => `${label}: ${value}`).join("\n"),
    paragraphs([others.map((other) => `• ${other.title}${other.sql ? `: ${other.sql}` : ""}`).join("\n"), more]),
  ];
  const links = `<${escapeText(link.url)}|${link.label}>${silenceUrl ? ` · <${escapeText(silenceUrl)}|Silence>` : ""}`;
  return {
    text: escapeText(renderText(content, baseUrl)),
    mrkdwn: false,
    blocks: [
      { type: "header", text: { type: "plain_text", text: clip(subjectOf(content), 140), emoji: false } },
      ...texts.filter(Boolean).map(section),
      { type: "section", text: { type: "mrkdwn", text: links } },
    ],
  };
}
