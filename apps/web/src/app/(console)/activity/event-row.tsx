"use client";
import { formatDuration } from "@cachedeck/core/time/duration";
import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import {
  ArrowRight,
  Bell,
  ChevronRight,
  CircleDot,
  Compass,
  FlaskConical,
  HardDrive,
  Layers,
  ListChecks,
  Server,
  Undo2,
  Users,
  Zap,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { StatementBlock } from "#caches/statements.tsx";
import { useHref } from "#shell/cluster.tsx";
import { useCan } from "#shell/me.ts";
import { formatClock } from "#time/format.ts";
import { useTimeZone } from "#time/zone.tsx";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Badge } from "#ui/badge.tsx";
import { Button } from "#ui/button.tsx";
import { plural } from "#ui/format.ts";
import { Link } from "#ui/link.tsx";
import { Facts } from "#ui/page.tsx";
import { Sql } from "#ui/sql.tsx";
import { toast } from "#ui/toast.tsx";

export type ActivityEvent = Outputs["activity"]["list"]["items"][number];

const NONE = "none";

export const SUBJECTS = [
  { value: "cache", label: "Caches", Icon: Zap },
  { value: "rules", label: "Rules on nodes", Icon: ListChecks },
  { value: "node", label: "Nodes", Icon: Server },
  { value: "cluster", label: "Clusters", Icon: Layers },
  { value: "alert", label: "Alerts", Icon: Bell },
  { value: "run", label: "Runs", Icon: FlaskConical },
  { value: "history", label: "History", Icon: HardDrive },
  { value: "autopilot", label: "Autopilot dry runs", Icon: Compass },
  { value: "access", label: "People and tokens", Icon: Users },
];

export const VIAS = [
  { value: "web", label: "Console" },
  { value: "rest", label: "REST" },
  { value: "cli", label: "CLI" },
  { value: "control", label: "Automatic" },
] as const;

export function EventRow({ event }: { event: ActivityEvent }): ReactNode {
  const { timeZone } = useTimeZone();
  const [open, setOpen] = useState(false);
  const Icon = SUBJECTS.find(({ value }) => event.kind.startsWith(`${value}.`))?.Icon ?? CircleDot;
  const via = VIAS.find(({ value }) => value === event.via)?.label;
  return (
    <li className="border-b">
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="flex h-9 w-full items-center gap-3 px-(--gutter) text-left -outline-offset-2 hover:bg-subtle"
      >
        <time dateTime={event.at} className="w-14 shrink-0 text-xs text-faint">
          {formatClock(Date.parse(event.at), timeZone, true)}
        </time>
        <Icon className="text-faint" />
        <span className="truncate">{event.summary}</span>
        {event.statements.length > 0 && (
          <Badge className="max-md:hidden">{plural(event.statements.length, "statement")}</Badge>
        )}
        <span className="min-w-0 flex-1">
          {event.queryText && <Sql text={event.queryText} className="max-lg:hidden" />}
        </span>
        <span className="w-28 shrink-0 truncate text-muted max-xl:hidden">{event.cluster}</span>
        <span className="w-44 shrink-0 truncate text-muted max-md:hidden">{event.actor}</span>
        <span className="w-18 shrink-0 text-faint max-md:hidden">{via}</span>
        <ChevronRight className={clsx("text-faint transition-transform", open && "rotate-90")} />
      </button>
      {open && <Details event={event} via={via} />}
    </li>
  );
}

function Details({ event, via }: { event: ActivityEvent; via: string | undefined }): ReactNode {
  const href = useHref();
  const { cluster, queryId, queryText, nodeId, statements } = event;
  const link = (path: string, label: ReactNode): ReactNode => (
    <Link href={href(path, { cluster })} className="link">
      {label}
    </Link>
  );
  return (
    <div className="flex max-w-5xl flex-col gap-3 px-(--gutter) pt-2 pb-4 md:ml-23.5">
      <Facts
        items={[
          ["What", event.summary],
          ["Who", `${event.actor} (${via})`],
          ["Cluster", cluster],
          ["Query", queryText && link(`/queries/${queryId}`, <Sql text={queryText} className="text-ink" />)],
          ["Node", cluster && nodeId ? link(`/fleet/${nodeId}`, "Open the node") : null],
          ...changes(Object(event.before), Object(event.after)),
        ]}
      />
      {statements.length > 0 && <StatementBlock label="the exact statements" statements={statements} />}
      {event.kind.startsWith("cache.") && queryText && event.after !== null && <UndoButton changeId={event.id} />}
    </div>
  );
}

function UndoButton({ changeId }: { changeId: number }): ReactNode {
  const undo = useMutation(useTRPC().caches.undo.mutationOptions({ onSuccess: () => toast({ title: "Undone" }) }));
  if (!useCan("operator")) return null;
  return (
    <Button className="self-start" busy={undo.isPending} onClick={() => undo.mutate({ id: changeId })}>
      <Undo2 />
      Undo this change
    </Button>
  );
}

function changes(before: Record<string, unknown>, after: Record<string, unknown>): [string, ReactNode][] {
  const isSet = (field: string): boolean => [before, after].some((side) => (show(field, side[field]) ?? NONE) !== NONE);
  return Object.keys({ ...before, ...after })
    .filter(isSet)
    .map((field) => {
      const [was, is] = [show(field, before[field]), show(field, after[field])];
      return [
        wordField(field),
        <span key={field} className="flex flex-wrap items-center gap-x-2">
          {was !== is && was && <del className="text-faint">{was}</del>}
          {was !== is && was && is && <ArrowRight className="text-faint" />}
          {is}
        </span>,
      ];
    });
}

/** "observeOnly" reads "Observe only". */
function wordField(field: string): string {
  const words = field.replace(/Ms$/, "").replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  return words === "ttl" ? "TTL" : words.replace(/^./, (first) => first.toUpperCase());
}

function show(field: string, value: unknown): string | undefined {
  if (value === null || (Array.isArray(value) && value.length === 0)) return NONE;
  if (Array.isArray(value)) return value.map((item) => show(field, item)).join(", ");
  if (typeof value === "number" && field.endsWith("Ms")) return formatDuration(value);
  return typeof value === "string" ? value : JSON.stringify(value);
}
