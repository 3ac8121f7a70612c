"use client";
import type { QueryInfo } from "@cachedeck/api/queries/describe";
import type { ReasonCode } from "@cachedeck/core/safety/verdict";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useCan } from "#shell/me.ts";
import { trpcClient } from "#trpc/client.tsx";
import { DialogSubmit } from "#ui/dialog.tsx";
import { Checkbox } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { toggled } from "#ui/toggled.ts";
import { useSetCache, useSuggestedTtl } from "./changes.ts";
import { useCacheControls } from "./controls.ts";
import { StatementPreview } from "./statements.tsx";
import { AcceptReasons } from "./verdict.tsx";

async function acceptForAccounts(cluster: string, names: string[], codes: ReasonCode[]): Promise<void> {
  for (const { name, accepted } of await trpcClient.fleet.accounts.query({ name: cluster })) {
    if (!names.includes(name)) continue;
    const all = new Set([...(accepted as ReasonCode[]), ...codes]);
    await trpcClient.fleet.acceptForAccount.mutate({ name: cluster, account: name, accepted: [...all] });
  }
}

export function CautionForm({
  query,
  ttl: chosen,
  onDone,
}: {
  query: QueryInfo;
  ttl?: string;
  onDone: () => void;
}): ReactNode {
  const suggested = useSuggestedTtl(query.id);
  const ttl = chosen ?? suggested;
  const { cluster } = useCacheControls();
  const isAdmin = useCan("admin");
  const [accepted, setAccepted] = useState<ReasonCode[]>([]);
  const [wholeAccounts, setWholeAccounts] = useState<string[]>([]);
  const widen = useMutation({ mutationFn: () => acceptForAccounts(cluster.name, wholeAccounts, accepted) });
  const set = useSetCache("created", () => {
    if (wholeAccounts.length > 0) widen.mutate();
    onDone();
  });
  const [option] = query.options;
  const reasons = option?.reasons ?? [];
  const ready = reasons.every(({ code }) => accepted.includes(code));
  const request = { id: query.id, ttl, accept: accepted };
  return (
    <Form onSubmit={() => set.mutate(request)}>
      <p className="text-muted">
        {option?.product} will keep each answer for {ttl ?? "the suggested TTL"}. {query.choice}
      </p>
      <AcceptReasons reasons={reasons} accepted={accepted} onChange={setAccepted} />
      {isAdmin &&
        query.accounts.map((account) => (
          <Checkbox
            key={account}
            label={`Do not ask again for queries of ${account}`}
            hint="You can take this back on the Caches screen."
            checked={wholeAccounts.includes(account)}
            onChange={(checked) => setWholeAccounts(toggled(wholeAccounts, account, checked))}
          />
        ))}
      <StatementPreview request={{ ...request, accept: reasons.map(({ code }) => code) }} />
      <DialogSubmit call={set} disabled={!ready}>
        Create cache
      </DialogSubmit>
    </Form>
  );
}
