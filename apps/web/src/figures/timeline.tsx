"use client";
import type { CsvFile, Marker } from "@cachedeck/api/history/outputs";
import { toCsv } from "@cachedeck/core/history/csv";
import { useMutation } from "@tanstack/react-query";
import { GitCompareArrows, X } from "lucide-react";
import type { ReactNode } from "react";
import { useHref } from "#shell/cluster.tsx";
import { useCan } from "#shell/me.ts";
import { Time } from "#time/time.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { Badge } from "#ui/badge.tsx";
import { Button, ButtonLink } from "#ui/button.tsx";
import { DataTable, FILL } from "#ui/data-table.tsx";
import { Link } from "#ui/link.tsx";
import { useFirstFew } from "#ui/more.tsx";
import { EmptyLine } from "#ui/states.tsx";
import { toast } from "#ui/toast.tsx";
import { AddNoteButton } from "./add-note.tsx";
import { CsvButton } from "./csv.tsx";
import type { Subject } from "./history.ts";

const SHOWN_AT_FIRST = 8;

const CSV_COLUMNS = ["at", "kind", "summary", "actor", "queryId"] as const;

/** For the heading over a `Timeline`. */
export function TimelineActions({ subject, markers = [] }: { subject: Subject; markers?: Marker[] }): ReactNode {
  const rows = markers.map((marker) => CSV_COLUMNS.map((column) => marker[column]));
  const read = (): CsvFile => ({ filename: `${subject.name}-changes.csv`, text: toCsv(CSV_COLUMNS, rows) });
  return (
    <>
      <AddNoteButton subject={subject} />
      {rows.length > 0 && <CsvButton size="sm" what="the changes" read={read} />}
    </>
  );
}

/** Changes and notes, newest first, each with its before-and-after. */
export function Timeline({
  subject,
  markers,
  empty,
}: {
  subject: Subject;
  markers: Marker[];
  empty: string;
}): ReactNode {
  const href = useHref();
  const canEdit = useCan("operator");
  const [shown, showAll] = useFirstFew(
    markers.toSorted((a, b) => b.at.localeCompare(a.at) || b.id - a.id),
    SHOWN_AT_FIRST,
  );
  const remove = useMutation(
    useTRPC().history.removeNote.mutationOptions({ onSuccess: () => toast({ title: "Note removed" }) }),
  );
  if (markers.length === 0) return <EmptyLine>{empty}</EmptyLine>;
  const summary = ({ kind, summary, queryId }: Marker): ReactNode => (
    <span title={summary}>
      {kind.startsWith("note") && <Badge className="mr-2">Note</Badge>}
      {summary}
      {queryId !== null && queryId !== subject.queryId && (
        <Link href={href(`/queries/${queryId}`)} className="link ml-2">
          Query {queryId}
        </Link>
      )}
    </span>
  );
  const actions = ({ id, kind, comparable }: Marker): ReactNode => (
    <span className="-mr-2 flex justify-end gap-1">
      {canEdit && kind.startsWith("note") && (
        <Button
          variant="ghost"
          size="sm"
          icon
          aria-label="Remove note"
          disabled={remove.isPending}
          onClick={() => remove.mutate({ id })}
        >
          <X />
        </Button>
      )}
      {comparable && (
        <ButtonLink variant="ghost" size="sm" href={href("/compare", { event: String(id) })}>
          <GitCompareArrows />
          <span className="max-sm:sr-only">Before and after</span>
        </ButtonLink>
      )}
    </span>
  );
  return (
    <>
      <DataTable
        label="Changes and notes"
        className="[&>thead]:sr-only"
        rows={shown}
        rowKey={({ id }) => id}
        columns={[
          { title: "When", className: "text-muted max-sm:pr-0 sm:min-w-28", cell: ({ at }) => <Time at={at} /> },
          { title: "What", className: `${FILL} truncate`, cell: summary },
          { title: "Who", from: "md", className: "max-w-48 truncate text-muted", cell: ({ actor }) => actor },
        ]}
        actions={actions}
      />
      {showAll}
    </>
  );
}
