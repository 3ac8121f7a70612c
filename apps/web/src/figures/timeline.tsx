"use client";
import type { Marker } from "@cachedeck/api/history/outputs";
import { useMutation } from "@tanstack/react-query";
import { GitCompareArrows, MessageSquarePlus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useHref } from "#shell/cluster.tsx";
import { useCan } from "#shell/me.ts";
import { Time } from "#time/time.tsx";
import { fromWallClock } from "#time/wall-clock.ts";
import { useTimeZone } from "#time/zone.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { Badge } from "#ui/badge.tsx";
import { Button, ButtonLink } from "#ui/button.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { formatCount } from "#ui/format.ts";
import { Link } from "#ui/link.tsx";
import { Popover } from "#ui/popover.tsx";
import { CallProblem } from "#ui/problem.tsx";
import { Table, Td, Th } from "#ui/table.tsx";
import { toast } from "#ui/toast.tsx";
import type { Subject } from "./history.ts";

const SHOWN_AT_FIRST = 8;

function NoteForm({ subject, onDone }: { subject: Subject; onDone: () => void }): ReactNode {
  const { timeZone } = useTimeZone();
  const add = useMutation(
    useTRPC().history.addNote.mutationOptions({
      meta: { inline: true },
      onSuccess() {
        toast({ title: "Note added" });
        onDone();
      },
    }),
  );

  function submit(text: (name: string) => string): void {
    const at = text("at") ? new Date(fromWallClock(Date.parse(`${text("at")}Z`), timeZone)).toISOString() : undefined;
    add.mutate({ ...subject, text: text("text"), at });
  }

  return (
    <Form onSubmit={submit} className="gap-3!">
      <Field label="Note" hint="It becomes a marker on the charts.">
        <Input name="text" required placeholder="Deployed release 2.4" />
      </Field>
      <Field label="When" hint="Leave it empty for now.">
        <Input name="at" type="datetime-local" min="2000-01-01T00:00" max="2999-12-31T23:59" />
      </Field>
      <CallProblem error={add.error} />
      <Button type="submit" variant="primary" busy={add.isPending}>
        Save note
      </Button>
    </Form>
  );
}

export function AddNoteButton({ subject }: { subject: Subject }): ReactNode {
  const [open, setOpen] = useState(false);
  const trigger = (
    <Button size="sm">
      <MessageSquarePlus className="text-faint" />
      Add note
    </Button>
  );
  return (
    useCan("operator") && (
      <Popover label="Add a note" trigger={trigger} open={open} onOpenChange={setOpen}>
        <NoteForm subject={subject} onDone={() => setOpen(false)} />
      </Popover>
    )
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
  const [all, setAll] = useState(false);
  const remove = useMutation(
    useTRPC().history.removeNote.mutationOptions({ onSuccess: () => toast({ title: "Note removed" }) }),
  );
  if (markers.length === 0) return <p className="card px-4 py-2.5 text-muted">{empty}</p>;
  const newest = markers
    .toSorted((a, b) => b.at.localeCompare(a.at) || b.id - a.id)
    .slice(0, all ? undefined : SHOWN_AT_FIRST);
  return (
    <>
      <Table label="Changes and notes">
        <thead className="sr-only">
          <tr>
            <Th>When</Th>
            <Th>What</Th>
            <Th>Who</Th>
            <Th>Actions</Th>
          </tr>
        </thead>
        <tbody>
          {newest.map(({ id, at, kind, summary, actor, queryId, comparable }) => (
            <tr key={id}>
              <Td className="text-muted max-sm:pr-0 sm:min-w-28">
                <Time at={at} />
              </Td>
              <Td title={summary} className="w-full max-w-0 truncate">
                {kind.startsWith("note") && <Badge className="mr-2">Note</Badge>}
                {summary}
                {queryId !== null && queryId !== subject.queryId && (
                  <Link href={href(`/queries/${queryId}`)} className="link ml-2">
                    Query {queryId}
                  </Link>
                )}
              </Td>
              <Td className="max-w-48 truncate text-muted max-md:hidden">{actor}</Td>
              <Td className="pr-2 pl-0">
                <span className="flex justify-end gap-1">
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
              </Td>
            </tr>
          ))}
        </tbody>
      </Table>
      {newest.length < markers.length && (
        <Button size="sm" className="self-center" onClick={() => setAll(true)}>
          Show all {formatCount(markers.length)}
        </Button>
      )}
    </>
  );
}
