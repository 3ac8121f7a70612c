"use client";
import { useMutation, useQuery } from "@tanstack/react-query";
import { BellOff, Check, CircleAlert, ShieldCheck } from "lucide-react";
import { parseAsInteger, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { useHref } from "#shell/cluster.tsx";
import { useCan } from "#shell/me.ts";
import { Time } from "#time/time.tsx";
import { trpcClient, useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Badge } from "#ui/badge.tsx";
import { Button, ButtonLink } from "#ui/button.tsx";
import { Sparkline } from "#ui/chart/sparkline.tsx";
import { confirm } from "#ui/confirm.tsx";
import { Dialog } from "#ui/dialog.tsx";
import { Link } from "#ui/link.tsx";
import { Facts } from "#ui/page.tsx";
import { Sql } from "#ui/sql.tsx";
import { Empty, Loaded } from "#ui/states.tsx";
import { alertHref } from "./links.ts";
import { SilenceForm } from "./silence-form.tsx";

type Alert = Outputs["alerts"]["get"];

export function Firing(): ReactNode {
  const href = useHref();
  const alerts = useQuery(useTRPC().alerts.list.queryOptions({ state: "firing", limit: 100 }));
  // An email's silence link sets this.
  const [silencing, setSilencing] = useQueryState("silence", parseAsInteger);
  const quiet = (
    <Empty
      icon={ShieldCheck}
      title="Nothing is firing"
      action={<ButtonLink href={href("/alerts/rules")}>See what is watched</ButtonLink>}
    >
      Every cache is watched against its own usual hit ratio, with no rule to write.
    </Empty>
  );
  return (
    <>
      <Loaded query={alerts}>
        {({ items, total }) =>
          total === 0 ? (
            quiet
          ) : (
            <>
              <ul aria-label="Firing alerts" className="card divide-y">
                {items.map((alert) => (
                  <FiringAlert key={alert.id} alert={alert} onSilence={() => setSilencing(alert.id)} />
                ))}
              </ul>
              {total > items.length && (
                <p className="text-muted">
                  These are the newest {items.length} of {total}. History has them all.
                </p>
              )}
            </>
          )
        }
      </Loaded>
      {silencing !== null && <SilenceAlert id={silencing} onClose={() => setSilencing(null)} />}
    </>
  );
}

function FiringAlert({ alert, onSilence }: { alert: Alert; onSilence: () => void }): ReactNode {
  const { id, title, summary, sql, cluster, causes, extraLoad, chart, silenced, acknowledgedBy } = alert;
  const { alerts } = useTRPC();
  const canAct = useCan("operator");

  const acknowledge = useMutation(alerts.acknowledge.mutationOptions());
  const accept = (): void =>
    confirm({
      title: "Accept this as normal?",
      description:
        "The alert ends with no message, and the cache learns its baseline again from the hit ratio it has now.",
      action: "Accept",
      run: () => trpcClient.alerts.accept.mutate({ id }),
    });
  return (
    <li className="flex gap-2.5 p-4">
      <CircleAlert aria-hidden className="mt-1 text-danger" />
      <div className="flex min-w-0 flex-1 flex-col gap-3">
        <div className="flex flex-wrap items-start justify-between gap-x-4 gap-y-2">
          <div className="min-w-0">
            <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
              <h2 className="text-sm font-medium">
                <Link href={alertHref(alert)} className="hover:underline">
                  {title}
                </Link>
              </h2>
              {silenced && (
                <Badge>
                  <BellOff />
                  Silenced
                </Badge>
              )}
              {acknowledgedBy && (
                <Badge>
                  <Check />
                  Acknowledged by {acknowledgedBy}
                </Badge>
              )}
            </div>
            <p className="text-xs text-faint">
              {cluster} · began <Time at={alert.since} />
            </p>
          </div>
          {canAct && (
            <div className="flex flex-wrap gap-2">
              {!acknowledgedBy && (
                <Button size="sm" busy={acknowledge.isPending} onClick={() => acknowledge.mutate({ id })}>
                  Acknowledge
                </Button>
              )}
              {!silenced && (
                <Button size="sm" onClick={onSilence}>
                  Silence
                </Button>
              )}
              {alert.kind === "hit-ratio" && (
                <Button size="sm" onClick={accept}>
                  Accept as normal
                </Button>
              )}
            </div>
          )}
        </div>
        {sql && <Sql text={sql} className="rounded-md bg-subtle px-2.5 py-1.5" />}
        <div className="flex flex-wrap items-start justify-between gap-x-8 gap-y-3">
          <div className="max-w-3xl min-w-0 flex-1 basis-72">
            <Facts
              items={[
                ["What happened", summary],
                ["Likely cause", causes.length > 0 ? causes.map((cause) => <p key={cause}>{cause}</p>) : null],
                ["Extra load", extraLoad],
              ]}
            />
          </div>
          {chart.length > 1 && (
            <figure>
              <Sparkline values={chart.map(({ ratio }) => ratio)} color="cache" max={1} width={220} height={48} />
              <figcaption className="mt-1 text-xs text-faint">Hit ratio up to the alert</figcaption>
            </figure>
          )}
        </div>
      </div>
    </li>
  );
}

function SilenceAlert({ id, onClose }: { id: number; onClose: () => void }): ReactNode {
  const alert = useQuery(useTRPC().alerts.get.queryOptions({ id }));
  const canAct = useCan("operator");
  const description = alert.data && `${alert.data.title}${alert.data.endedAt ? ". This alert has ended since." : ""}`;
  return (
    <Dialog onClose={onClose} title="Silence this alert" description={description}>
      {canAct ? (
        <Loaded query={alert}>{(subject) => <SilenceForm subject={subject} onDone={onClose} />}</Loaded>
      ) : (
        <p>Only an operator or an admin can silence an alert.</p>
      )}
    </Dialog>
  );
}
