"use client";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { markersOf } from "#figures/series.ts";
import { type Cluster, useHref, WithCluster } from "#shell/cluster.tsx";
import { useCan } from "#shell/me.ts";
import { useRange } from "#time/range.ts";
import { RangePicker } from "#time/range-picker.tsx";
import { Time } from "#time/time.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { Link } from "#ui/link.tsx";
import { Facts, Page, Section } from "#ui/page.tsx";
import { Problem } from "#ui/problem.tsx";
import { Empty, Loaded } from "#ui/states.tsx";
import { addressOf, Health, type NodeInfo } from "../health.tsx";
import { NodeActions } from "./actions.tsx";
import { NodeCharts } from "./charts.tsx";
import { Finding } from "./findings.tsx";
import { BACKEND_CHARTS, type NodeChart, PROXY_CHARTS, QUERY_CACHE_CHARTS } from "./measures.ts";
import { RetiredCaches } from "./retired.tsx";
import { Routes } from "./routes.tsx";
import { Settings } from "./settings.tsx";
import { Troubles } from "./troubles.tsx";

export function NodeView({ id }: { id: number }): ReactNode {
  return <WithCluster>{(cluster) => <NodeInCluster id={id} cluster={cluster} />}</WithCluster>;
}

function NodeInCluster({ id, cluster }: { id: number; cluster: Cluster }): ReactNode {
  const trpc = useTRPC();
  const href = useHref();
  const { range } = useRange();
  const kept = { placeholderData: keepPreviousData };
  const fleet = useQuery(trpc.fleet.nodes.queryOptions({ name: cluster.name }));
  const nodes = fleet.data?.items ?? [];
  const history = useQuery(trpc.history.nodeSeries.queryOptions({ id, ...range }, kept));
  const { data: events } = useQuery(
    trpc.history.markers.queryOptions({ name: cluster.name, nodeId: id, ...range }, kept),
  );
  const { data: findings } = useQuery(trpc.fleet.findings.queryOptions({ id, ...range }, kept));
  const writable = useCan("operator") && !cluster.observeOnly;
  const node = nodes.find((each) => each.id === id);
  const parent = { href: href("/fleet"), label: "Fleet" };
  if (!node) {
    return (
      <Page title="Node" parent={parent}>
        <Loaded query={fleet}>{() => <Empty icon={SearchX} title="This node has been removed" />}</Loaded>
      </Page>
    );
  }

  const hrefOf = (other: NodeInfo): string => href(`/fleet/${other.id}`);
  const draw = (charts: NodeChart[]): ReactNode => (
    <NodeCharts nodeName={node.name} charts={charts} history={history} markers={markersOf(events?.items)} />
  );
  const actions = (
    <>
      {!node.isPool && <RangePicker />}
      <NodeActions node={node} writable={writable} fleetHref={parent.href} />
    </>
  );
  return (
    <Page title={node.name} parent={parent} status={<Health node={node} />} actions={actions}>
      <Troubles node={node} writable={writable} />
      <div className="grid items-start gap-6 xl:grid-cols-[minmax(0,1fr)_22rem]">
        <div className="flex min-w-0 flex-col gap-6">
          {node.isPool ? (
            <Members members={nodes.filter(({ poolId }) => poolId === id)} hrefOf={hrefOf} />
          ) : (
            draw(node.profile?.traits ? PROXY_CHARTS : BACKEND_CHARTS)
          )}
          {findings?.queryCache && findings.queryCache.verdict !== "off" && (
            <Section title="Query cache">{draw(QUERY_CACHE_CHARTS)}</Section>
          )}
          <Settings node={node} writable={writable} />
          <Routes node={node} nodes={nodes} hrefOf={hrefOf} />
          <RetiredCaches node={node} writable={writable} />
        </div>
        <div className="flex min-w-0 flex-col gap-3">
          <About node={node} />
          <Finding title="Is the query cache helping?" finding={findings?.queryCache} />
          <Finding title="Does the working set fit in memory?" finding={findings?.workingSet} />
          <Limits node={node} />
        </div>
      </div>
    </Page>
  );
}

function About({ node }: { node: NodeInfo }): ReactNode {
  const { profile } = node;
  return (
    <section aria-label="About" className="card p-4">
      <Facts
        items={[
          ["Server", profile && `${profile.product} ${profile.version}`],
          [
            "Address",
            <code key="address" className="text-xs">
              {addressOf(node)}
            </code>,
          ],
          ["TLS", node.tlsMode],
          ["Started", profile && <Time key="started" at={new Date(profile.startedAtMs).toISOString()} />],
          ["Caches", profile?.traits?.kinds.map((kind) => (kind === "ttl" ? "TTL" : kind)).join(" and ") ?? null],
          ["Replication", profile?.replication ? `${profile.replication.state}. ${profile.replication.detail}` : null],
        ]}
      />
    </section>
  );
}

function Limits({ node: { profile } }: { node: NodeInfo }): ReactNode {
  const limits = [...(profile?.writeBlock ? [profile.writeBlock] : []), ...(profile?.limits ?? [])];
  if (limits.length === 0) return null;
  return (
    <Section title="Limits of this node" className="mt-3">
      {limits.map((limit) => (
        <Problem key={limit.message} tone="neutral" problem={limit} />
      ))}
    </Section>
  );
}

function Members({ members, hrefOf }: { members: NodeInfo[]; hrefOf: (node: NodeInfo) => string }): ReactNode {
  return (
    <Section title="Members" description="One node for each address of this name.">
      <ul className="card divide-y">
        {members.map((member) => (
          <li key={member.id} className="flex h-9 items-center justify-between px-4">
            <Link className="link" href={hrefOf(member)}>
              {member.name}
            </Link>
            <Health node={member} />
          </li>
        ))}
      </ul>
    </Section>
  );
}
