"use client";
import { formatDuration } from "@cachedeck/core/time/duration";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useSetCache } from "#caches/changes.ts";
import { useCacheControls } from "#caches/controls.ts";
import { useHref } from "#shell/cluster.tsx";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Button, ButtonLink } from "#ui/button.tsx";
import { MARGIN } from "#ui/chart/plot.tsx";
import { formatCores, formatNumber, formatPercent } from "#ui/format.ts";
import { Facts } from "#ui/page.tsx";
import { toast } from "#ui/toast.tsx";
import { CurveChart } from "./curve-chart.tsx";
import { useShownQuery } from "./query.tsx";

type Advice = Outputs["advisor"]["advice"];

const SHOWN_MS = { from: 500, to: 600_000 };

function describeRange({ low, high }: { low: number; high: number }): string {
  return `${Math.floor(low * 100)}–${Math.ceil(high * 100)}%`;
}

function MoveCache({ to }: { to: number }): ReactNode {
  const { id } = useShownQuery();
  const { enabled } = useCacheControls();
  const router = useRouter();
  const path = useHref()(`/queries/${to}`);
  const { mutate, isPending } = useMutation(
    useTRPC().advisor.move.mutationOptions({
      onSuccess() {
        toast({ title: "Cache moved to the new query" });
        router.push(path);
      },
    }),
  );
  return (
    <div className="flex flex-wrap gap-2 px-4 py-3">
      {enabled && (
        <Button variant="primary" busy={isPending} onClick={() => mutate({ id, to })}>
          Move the cache
        </Button>
      )}
      <ButtonLink href={path}>See the new query</ButtonLink>
    </div>
  );
}

function Outcome({ outcome: { expected, measured } }: { outcome: NonNullable<Advice["outcome"]> }): ReactNode {
  if (!expected) return null;
  const line = (hitRatio: number | null, cores: number | null, range = ""): string =>
    `${formatPercent(hitRatio)} hits${range}${cores === null ? "" : `, ${formatCores(cores)}`}`;
  return (
    <div className="px-4 py-3">
      <Facts
        items={[
          ["Expected", line(expected.hitRatio, expected.cpuSavedCores, ` (${describeRange(expected)})`)],
          [
            "Measured",
            measured.hitRatio === null ? "Once it has filled" : line(measured.hitRatio, measured.cpuSavedCores),
          ],
        ]}
      />
    </div>
  );
}

function Explorer({ advice: { curve, suggested, stalenessLimitMs } }: { advice: Advice }): ReactNode {
  const query = useShownQuery();
  const { id, cache, verdict } = query;
  const { enabled, open } = useCacheControls();
  const set = useSetCache(cache ? "changed" : "created");
  const [pickedMs, setPickedMs] = useState<number | null>(null);
  const ttlMs = pickedMs ?? cache?.ttlMs ?? suggested?.ttlMs ?? stalenessLimitMs;
  const ttl = formatDuration(ttlMs);
  const { data: chosen } = useQuery(
    useTRPC().advisor.forecast.queryOptions({ id, ttl }, { placeholderData: keepPreviousData }),
  );
  const shown = curve.filter((point) => point.ttlMs >= SHOWN_MS.from && point.ttlMs <= SHOWN_MS.to);
  const ttlsMs = shown.map((point) => point.ttlMs);
  const step = Math.max(
    0,
    ttlsMs.findLastIndex((ms) => ms <= ttlMs),
  );
  const saving = shown.some(({ cpuSavedCores }) => cpuSavedCores !== null) ? "cpuSavedCores" : "timeSavedCores";
  const axis = { ttlsMs, chosen: step, limitMs: stalenessLimitMs };
  const { low = null, high = null } = chosen ?? {};
  return (
    <>
      <CurveChart
        {...axis}
        title="Hit ratio"
        summary={
          <>
            <span className="font-medium">{formatPercent(chosen?.hitRatio)}</span>
            {low !== null && high !== null && <span className="text-faint"> ({describeRange({ low, high })})</span>}
          </>
        }
        lines={[
          { name: "Forecast", color: "cache", style: "area", values: shown.map((point) => point.hitRatio) },
          { name: "Low", color: "cache", style: "dashed", values: shown.map((point) => point.low) },
          { name: "High", color: "cache", style: "dashed", values: shown.map((point) => point.high) },
        ]}
        format={formatPercent}
        max={1}
        height={128}
      />
      <CurveChart
        {...axis}
        title={saving === "cpuSavedCores" ? "CPU saved" : "Backend time saved"}
        summary={<span className="font-medium">{formatCores(chosen?.[saving])}</span>}
        lines={[{ name: "Saved", color: "database", style: "area", values: shown.map((point) => point[saving]) }]}
        format={formatNumber}
        height={104}
      />
      <label className="-mt-1 -mr-1 flex items-center">
        <span className="shrink-0 text-faint" style={{ width: MARGIN.left - 20 }}>
          TTL
        </span>
        <input
          type="range"
          aria-label="TTL to forecast"
          aria-valuetext={ttl}
          max={ttlsMs.length - 1}
          value={step}
          onChange={(event) => setPickedMs(ttlsMs[event.target.valueAsNumber] ?? null)}
          className="min-w-0 flex-1 accent-accent-solid"
        />
      </label>
      <p className="text-muted">
        {chosen?.staleness}{" "}
        {ttlMs > stalenessLimitMs && `That is past this cluster's limit of ${formatDuration(stalenessLimitMs)}.`}
      </p>
      <div className="flex min-h-6 items-center justify-between gap-3">
        {suggested ? (
          <button type="button" className="link" onClick={() => setPickedMs(suggested.ttlMs)}>
            Suggested: {formatDuration(suggested.ttlMs)}
          </button>
        ) : (
          <span className="text-muted">No TTL within the limit earns much.</span>
        )}
        {enabled && ttlMs !== cache?.ttlMs && (
          <Button
            size="sm"
            busy={set.isPending}
            onClick={() =>
              cache || verdict === "safe" ? set.mutate({ id, ttl }) : open({ kind: "caution", query, ttl })
            }
          >
            {cache ? "Change to" : "Cache for"} {ttl}
          </Button>
        )}
      </div>
    </>
  );
}

/** Bands of the cache card: what its cache was expected to do, and what each TTL would. */
export function Forecast(): ReactNode {
  const { id, proxied, verdict } = useShownQuery();
  const { data: advice } = useQuery(useTRPC().advisor.advice.queryOptions({ id }));
  if (!advice || !proxied || verdict === "unsafe") return null;
  return (
    <>
      {advice.successorId !== null && <MoveCache to={advice.successorId} />}
      {advice.outcome && <Outcome outcome={advice.outcome} />}
      <section aria-label="Forecast" className="flex flex-col gap-2 px-4 py-3">
        <h3 className="font-medium">Forecast</h3>
        {advice.curve.length > 0 && <Explorer advice={advice} />}
        <p className={advice.curve.length > 0 ? "text-xs text-faint" : "text-muted"}>{advice.basis}</p>
      </section>
    </>
  );
}
