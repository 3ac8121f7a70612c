"use client";
import { useQuery } from "@tanstack/react-query";
import { ChevronRight, CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { useCacheControls } from "#caches/controls.ts";
import { CacheState, isTrouble } from "#caches/state.tsx";
import { FoldedSql } from "#figures/query-link.tsx";
import { useHref } from "#shell/cluster.tsx";
import { Time } from "#time/time.tsx";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Badge } from "#ui/badge.tsx";
import { plural } from "#ui/format.ts";
import { Link } from "#ui/link.tsx";
import { useFirstFew } from "#ui/more.tsx";
import { Section } from "#ui/page.tsx";
import { CallProblem } from "#ui/problem.tsx";
import { Skeleton } from "#ui/states.tsx";

const SHOWN_AT_FIRST = 6;

interface Concern {
  key: string;
  href: string;
  badge: ReactNode;
  title: ReactNode;
  detail?: string;
  since?: string;
}

type Alert = Outputs["alerts"]["list"]["items"][number];
type Href = ReturnType<typeof useHref>;

function nodeConcerns(nodes: Outputs["fleet"]["nodes"]["items"], href: Href): Concern[] {
  return nodes.flatMap(({ id, name, health, healthSince, problem, blocked, profile }) => {
    const down = health === "down";
    const cause = down ? problem : (profile?.hazard ?? blocked);
    if (!down && !cause) return [];
    const word = down ? "Down" : profile?.hazard ? "Unsafe" : "Blocked";
    const badge = (
      <Badge key={id} dot tone={word === "Blocked" ? "warn" : "danger"}>
        {word}
      </Badge>
    );
    return [
      {
        key: `node ${id}`,
        href: href(`/fleet/${id}`),
        badge,
        title: name,
        detail: cause?.message,
        since: down ? healthSince : undefined,
      },
    ];
  });
}

function cacheConcerns(queries: Outputs["caches"]["list"]["items"], href: Href): Concern[] {
  return queries
    .filter(({ cache }) => isTrouble(cache.state))
    .map(({ id, text, cache }) => ({
      key: `cache ${id}`,
      href: href(`/queries/${id}`),
      badge: <CacheState cache={cache} />,
      title: <FoldedSql text={text} />,
      detail: cache.diagnosis[0]?.message,
    }));
}

/** Whether an alert only says what the row of its node or cache says. */
function repeats({ kind, nodeId, queryId }: Alert, listed: ReadonlySet<string>): boolean {
  if (kind === "node-down") return listed.has(`node ${nodeId}`);
  return (kind === "drift" || kind === "withdrawn") && listed.has(`cache ${queryId}`);
}

function alertConcerns(alerts: Alert[]): Concern[] {
  return alerts.map(({ id, title, summary, path, since, silenced }) => ({
    key: `alert ${id}`,
    href: path,
    badge: (
      <Badge dot tone={silenced ? "neutral" : "danger"}>
        {silenced ? "Silenced" : "Alert"}
      </Badge>
    ),
    title,
    detail: summary,
    since,
  }));
}

export function Attention(): ReactNode {
  const trpc = useTRPC();
  const href = useHref();
  const { name } = useCacheControls().cluster;

  const nodes = useQuery(trpc.fleet.nodes.queryOptions({ name }));
  const caches = useQuery(trpc.caches.list.queryOptions({ name }));
  const alerts = useQuery(trpc.alerts.list.queryOptions({ state: "firing", cluster: name }));
  const error = nodes.error ?? caches.error ?? alerts.error;
  const ofNodes = nodeConcerns(nodes.data?.items ?? [], href);
  const ofCaches = cacheConcerns(caches.data?.items ?? [], href);
  const listed = new Set([...ofNodes, ...ofCaches].map(({ key }) => key));
  const news = alerts.data?.items.filter((alert) => !repeats(alert, listed));
  const concerns = [...ofNodes, ...alertConcerns(news ?? []), ...ofCaches];
  const [shown, showAll] = useFirstFew(concerns, SHOWN_AT_FIRST);

  if (concerns.length === 0) {
    if (error) return <CallProblem error={error} />;
    if (!nodes.data || !caches.data || !alerts.data) return <Skeleton className="h-10.5" />;
    return (
      <p className="card flex flex-wrap items-center gap-x-2.5 px-4 py-2.5">
        <CircleCheck className="text-good" />
        <span className="font-medium">Nothing needs attention</span>
        <span className="text-muted">
          {plural(nodes.data.items.length, "node")}, {plural(caches.data.items.length, "cache")}, no alert firing
        </span>
      </p>
    );
  }
  return (
    <Section className="mb-3" title="Needs attention" actions={showAll}>
      <CallProblem error={error} />
      <ul className="card divide-y overflow-hidden">
        {shown.map(({ key, href, badge, title, detail, since }) => (
          <li key={key}>
            <Link
              href={href}
              className="flex items-start gap-x-3 gap-y-1 px-4 py-2.5 -outline-offset-2 hover:bg-subtle max-sm:flex-col"
            >
              <span className="flex w-24 shrink-0">{badge}</span>
              <span className="w-full min-w-0 flex-1">
                <span className="block truncate font-medium">{title}</span>
                <span className="line-clamp-2 text-muted wrap-anywhere">{detail}</span>
              </span>
              <span className="flex h-5 items-center gap-2 text-xs text-faint max-sm:hidden">
                {since && <Time at={since} />}
                <ChevronRight />
              </span>
            </Link>
          </li>
        ))}
      </ul>
    </Section>
  );
}
