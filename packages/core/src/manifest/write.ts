import { isDeepStrictEqual } from "node:util";
import { Document, visit } from "yaml";
import { isRatio, type RuleMetric } from "../alerts/rule.ts";
import { formatDuration } from "../time/duration.ts";
import type { Written } from "./caches.ts";

interface RuleSettings {
  metric: string;
  threshold: number;
  forMs: number;
  recipients: string[];
  enabled: boolean;
}

export function writeRule({ metric, threshold, forMs, recipients, enabled }: RuleSettings): Written {
  return {
    metric,
    threshold: isRatio(metric as RuleMetric) ? threshold : `${threshold}ms`,
    for: formatDuration(forMs),
    recipients: recipients.length > 0 ? recipients : undefined,
    enabled: enabled ? undefined : false,
  };
}

interface FieldChange {
  name: string;
  /** `null` is the default. */
  before: string | null;
  after: string | null;
}

export function diffFields(before: Written, after: Written): FieldChange[] {
  const show = (value: Written[string]): string | null => (value === undefined ? null : [value].flat().join(", "));
  return Object.keys({ ...after, ...before })
    .filter((name) => !isDeepStrictEqual(before[name], after[name]))
    .map((name) => ({ name, before: show(before[name]), after: show(after[name]) }));
}

export function formatManifest(content: object): string {
  const document = new Document({ version: 1, ...content }, { aliasDuplicateObjects: false });
  visit(document, {
    Seq(_key, list): void {
      list.flow = list.toJSON().every((item) => typeof item === "string");
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}
