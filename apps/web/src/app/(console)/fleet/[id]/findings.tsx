import type { ReactNode } from "react";
import type { Outputs } from "#trpc/query-client.ts";
import { Badge, type Tone } from "#ui/badge.tsx";

type Findings = Outputs["fleet"]["findings"];

const LOOKS: Record<NonNullable<Findings[keyof Findings]>["verdict"], [label: string, tone: Tone]> = {
  fits: ["Fits", "good"],
  warming: ["Warming", "neutral"],
  exceeds: ["Does not fit", "warn"],
  helping: ["Helping", "good"],
  marginal: ["Marginal", "neutral"],
  hurting: ["Hurting", "warn"],
  off: ["Off", "neutral"],
  unknown: ["Not known yet", "neutral"],
};

export function Finding({
  title,
  finding,
}: {
  title: string;
  finding: Findings[keyof Findings] | undefined;
}): ReactNode {
  if (!finding) return null;
  const [label, tone] = LOOKS[finding.verdict];
  return (
    <section aria-label={title} className="card flex flex-col gap-2 p-4">
      <div className="flex items-center justify-between gap-3">
        <h2 className="font-medium">{title}</h2>
        <Badge tone={tone}>{label}</Badge>
      </div>
      <p>{finding.message}</p>
      {finding.evidence.map((line) => (
        <p key={line} className="text-xs text-faint">
          {line}
        </p>
      ))}
    </section>
  );
}
