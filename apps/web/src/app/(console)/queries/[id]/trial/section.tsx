"use client";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useCan } from "#shell/me.ts";
import { useTRPC } from "#trpc/client.tsx";
import { Section } from "#ui/page.tsx";
import { Problem } from "#ui/problem.tsx";
import { Loaded, Skeleton } from "#ui/states.tsx";
import { useShownQuery } from "../query.tsx";
import { AccountButton } from "./account.tsx";
import { EarlierTrials } from "./earlier.tsx";
import { TrialForm } from "./form.tsx";
import { TrialReport } from "./report.tsx";

const NO_ACCOUNT = {
  message: "Trials need a read-only account of their own.",
  fix: "An admin sets one, once for the cluster.",
};

export function TrialSection(): ReactNode {
  const { id, cluster, schema, text } = useShownQuery();
  const trials = useQuery(useTRPC().trials.list.queryOptions({ id }));
  const [shownId, setShownId] = useState<number | null>(null);
  const canTry = useCan("operator");
  const isAdmin = useCan("admin");
  const account = trials.data?.account ?? null;
  const accountButton = isAdmin && <AccountButton cluster={cluster} schema={schema} account={account} />;
  return (
    <Section
      title="Try this query"
      description="Measure a first run, warm runs and cached runs. Applications see no change."
      actions={account && accountButton}
    >
      <Loaded query={trials} skeleton={<Skeleton className="h-16" />}>
        {(data) => {
          const { items, refusals } = data;
          const shown = items.find((trial) => trial.id === shownId) ?? items[0];
          if (refusals.length > 0) {
            const fix = refusals.map(({ message }) => message).join("\n");
            return (
              <Problem
                tone="neutral"
                problem={{ message: "The safety check refuses this statement, so it is never run.", fix }}
              />
            );
          }
          return (
            <>
              {!account && <Problem tone="neutral" problem={NO_ACCOUNT} action={accountButton} />}
              {account && canTry && <TrialForm query={{ id, text }} setup={data} onStart={() => setShownId(null)} />}
              {account && !canTry && !shown && <p className="text-muted">No one has tried it yet. An operator can.</p>}
              {shown && shown.state !== "running" && <TrialReport trial={shown} />}
              {shown && items.length > 1 && <EarlierTrials trials={items} shownId={shown.id} onShow={setShownId} />}
            </>
          );
        }}
      </Loaded>
    </Section>
  );
}
