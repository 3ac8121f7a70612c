import { notFound } from "@cachedeck/core/fleet/problems";
import { MINUTE_MS } from "@cachedeck/core/time/units";
import { recordEvent } from "@cachedeck/db/events";
import type { Event } from "@cachedeck/db/generated/client";
import { z } from "zod";
import { change } from "../change.ts";
import { badInput } from "../errors.ts";
import { byId, byName, clusterNamed, id } from "../fleet/inputs.ts";
import { operationsIn, operatorProcedure, viewerProcedure } from "../trpc.ts";
import { checkQueryIn } from "./charts.ts";
import { instant, instantOf, periodOf, range } from "./inputs.ts";
import { type Marker, marker } from "./outputs.ts";

const operation = operationsIn("History");

const MARKED_SUBJECTS = ["cache.", "node.", "cluster.", "note."];
const NOTE_KIND = "note.added";
const MOST_MARKERS = 500;
const CLOCK_SLACK_MS = 5 * MINUTE_MS;

const MARKER_FIELDS = { id: true, at: true, kind: true, summary: true, actor: true, queryId: true, nodeId: true };

function describeMarker(event: Pick<Event, keyof typeof MARKER_FIELDS>): Marker {
  const comparable = event.kind.startsWith("cache.") || event.kind === NOTE_KIND;
  return { ...event, at: event.at.toISOString(), comparable };
}

export const markerProcedures = {
  markers: viewerProcedure
    .meta(operation("GET", "/clusters/{name}/markers", "List the events to mark on a chart"))
    .input(
      byName.extend({
        ...range,
        queryId: id.optional().describe("Leave out the events of other queries"),
        nodeId: id.optional().describe("Leave out the events of other nodes"),
      }),
    )
    .output(z.object({ items: z.array(marker).describe(`Oldest first; the latest ${MOST_MARKERS} at most`) }))
    .query(async ({ ctx: { store }, input }) => {
      const { fromMs, toMs } = periodOf(input);
      const events = await store.prisma.event.findMany({
        where: {
          clusterId: (await clusterNamed(store.prisma, input.name)).id,
          at: { gte: new Date(fromMs), lte: new Date(toMs) },
          AND: [
            { OR: MARKED_SUBJECTS.map((subject) => ({ kind: { startsWith: subject } })) },
            input.queryId ? { OR: [{ queryId: input.queryId }, { queryId: null }] } : {},
            input.nodeId ? { OR: [{ nodeId: input.nodeId }, { nodeId: null }] } : {},
          ],
        },
        select: MARKER_FIELDS,
        orderBy: [{ at: "desc" }, { id: "desc" }],
        take: MOST_MARKERS,
      });
      return { items: events.reverse().map(describeMarker) };
    }),

  addNote: operatorProcedure
    .meta(operation("POST", "/clusters/{name}/notes", "Mark a moment, such as a deploy"))
    .input(
      byName.extend({
        text: z
          .string()
          .trim()
          .min(1, "must not be empty")
          .max(500)
          .regex(/^[^\0]*$/, "must not hold a NUL character"),
        at: instant.default("now"),
        queryId: id.optional().describe("Mark only this query's charts"),
      }),
    )
    .output(marker)
    .mutation(async ({ ctx: { store, actor }, input: { name, text, at, queryId } }) => {
      const atMs = instantOf("at", at, Date.now());
      if (atMs > Date.now() + CLOCK_SLACK_MS) throw badInput("at: A note cannot be in the future.");
      const { id: clusterId } = await clusterNamed(store.prisma, name);
      await checkQueryIn(store.prisma, clusterId, queryId);
      const event = { kind: NOTE_KIND, summary: text, at: new Date(atMs), clusterId, queryId };
      const where = { id: await recordEvent(store.prisma, actor, event) };
      return describeMarker(await store.prisma.event.findUniqueOrThrow({ where, select: MARKER_FIELDS }));
    }),

  removeNote: operatorProcedure
    .meta(operation("DELETE", "/notes/{id}", "Remove a note"))
    .input(byId)
    .output(z.void())
    .mutation(({ ctx, input }) =>
      change(ctx, null, async (entities) => {
        const note = await entities.event.findFirst({ where: { id: input.id, kind: NOTE_KIND } });
        if (!note) throw notFound(`There is no note ${input.id}.`);
        await entities.event.delete({ where: { id: note.id } });
        return {
          kind: "history.note-removed",
          summary: `Removed the note "${note.summary}"`,
          clusterId: note.clusterId ?? undefined,
          before: { text: note.summary, at: note.at, actor: note.actor },
        };
      }),
    ),
};
