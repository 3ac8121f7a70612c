import type { RunDetail } from "@cachedeck/api/runs/outputs";
import { formatLabels } from "@cachedeck/core/runs/run";
import type { ReactNode } from "react";
import { Time } from "#time/time.tsx";
import { Facts } from "#ui/page.tsx";

function lines(items: string[]): ReactNode {
  return items.length > 0 ? <span className="whitespace-pre-line">{items.join("\n")}</span> : null;
}

function Mitigations({ items }: { items: string[] }): ReactNode {
  const open = items.filter((line) => /^\w+: Vulnerable/.test(line)).length;
  return (
    <details>
      <summary className="cursor-pointer">
        {items.length - open} on, {open} off
      </summary>
      <p className="mt-1 text-xs text-muted">{lines(items)}</p>
    </details>
  );
}

/** How and where each run was made, which is often why they differ. */
export function Circumstances({ runs }: { runs: RunDetail[] }): ReactNode {
  return (
    <div className="grid items-start gap-3 md:grid-cols-[repeat(auto-fit,minmax(20rem,1fr))]">
      {runs.map(({ id, name, host, report, ...run }) => (
        <article key={id} aria-label={name} className="card flex min-w-0 flex-col gap-2 px-4 py-3">
          <h3 className="font-medium wrap-anywhere">{name}</h3>
          <Facts
            items={[
              [run.from ? "Began" : "Imported", <Time key="at" at={run.from ?? run.createdAt} full />],
              ["By", run.createdBy],
              ["Labels", formatLabels(run.labels).join(", ") || null],
              ["Command", run.command && <code className="font-mono text-xs">{run.command}</code>],
              ["Machine", host?.machine ?? null],
              [
                "Counters of",
                host?.server?.process ?? (report.perf?.ofClient ? "The client program, not the server" : null),
              ],
              ["Mitigations", host?.mitigations.length ? <Mitigations key="list" items={host.mitigations} /> : null],
              ["Dynimize", lines(host?.dynimize ?? [])],
              ["Notes", lines(run.warnings)],
            ]}
          />
        </article>
      ))}
    </div>
  );
}
