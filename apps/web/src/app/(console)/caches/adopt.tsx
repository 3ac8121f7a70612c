"use client";
import type { ReasonCode } from "@cachedeck/core/safety/verdict";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { describeLifetime } from "#caches/changes.ts";
import { AcceptReasons } from "#caches/verdict.tsx";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { DialogSubmit } from "#ui/dialog.tsx";
import { Form } from "#ui/form.tsx";
import { toast } from "#ui/toast.tsx";

export type ForeignCache = Outputs["caches"]["list"]["foreign"][number];

export function AdoptForm({ foreign, onDone }: { foreign: ForeignCache; onDone: () => void }): ReactNode {
  const [accepted, setAccepted] = useState<ReasonCode[]>([]);
  const option = foreign.query?.options.find(({ engine, kind }) => engine === foreign.engine && kind === foreign.kind);
  const adopt = useMutation(
    useTRPC().caches.adopt.mutationOptions({
      meta: { inline: true },
      onSuccess(cache) {
        toast({ title: `Cache adopted, ${describeLifetime(cache)}` });
        onDone();
      },
    }),
  );
  const reasons = adopt.error?.shape?.reasons ?? option?.reasons ?? [];
  const cautions = reasons.filter(({ verdict }) => verdict === "caution");
  const [node] = foreign.nodes;
  return (
    <Form onSubmit={() => node && adopt.mutate({ id: node.nodeId, ref: node.ref, accept: accepted })}>
      <p className="text-muted">
        Cachedeck takes over the rule on {foreign.nodes.map(({ name }) => name).join(", ")} as it is (
        {describeLifetime(foreign)}). From then on it watches the cache, puts it back after a restart, and withdraws it
        if it turns unsafe.
      </p>
      <AcceptReasons reasons={cautions} accepted={accepted} onChange={setAccepted} />
      <DialogSubmit call={adopt} disabled={!cautions.every(({ code }) => accepted.includes(code))}>
        Adopt cache
      </DialogSubmit>
    </Form>
  );
}
