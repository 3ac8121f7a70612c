"use client";
import { useQuery } from "@tanstack/react-query";
import { Network, SearchX } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { Fragment, type ReactNode } from "react";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { ButtonLink } from "#ui/button.tsx";
import { Empty } from "#ui/states.tsx";
import { useCan } from "./me.ts";

export type Cluster = Outputs["fleet"]["clusters"][number];

/** The cluster that `?cluster=` names, or else the first. `null` when there is no such cluster. */
export function useCluster(): { cluster: Cluster | null; clusters: Cluster[] } {
  const name = useSearchParams().get("cluster");
  const { data: clusters = [] } = useQuery(useTRPC().fleet.clusters.queryOptions());
  return { cluster: clusters.find((cluster) => !name || cluster.name === name) ?? null, clusters };
}

type Params = Record<string, string | null>;

/** Builds links that keep the cluster and the range. A null in `params` drops one. */
export function useHref(): (path: string, params?: Params) => string {
  const current = useSearchParams();
  return (path, params) => {
    const kept: Params = {
      cluster: current.get("cluster"),
      from: current.get("from"),
      to: current.get("to"),
      ...params,
    };
    const search = new URLSearchParams(
      Object.entries(kept).filter((entry): entry is [string, string] => entry[1] !== null),
    );
    return search.size > 0 ? `${path}${path.includes("?") ? "&" : "?"}${search}` : path;
  };
}

/** Draws its children for the current cluster, afresh for each, or says why there is none. */
export function WithCluster({ children }: { children: (cluster: Cluster) => ReactNode }): ReactNode {
  const { cluster, clusters } = useCluster();
  if (cluster) return <Fragment key={cluster.id}>{children(cluster)}</Fragment>;
  if (clusters.length > 0) {
    return (
      <Empty
        icon={SearchX}
        title="There is no cluster by that name"
        action={<ButtonLink href="/">Go to {clusters[0]?.name}</ButtonLink>}
      >
        It may have been removed since this link was made.
      </Empty>
    );
  }
  return <NoNodes title="No proxies yet" />;
}

export function NoNodes({ title }: { title: string }): ReactNode {
  const isAdmin = useCan("admin");
  const connect = (
    <ButtonLink variant="primary" href={useHref()("/fleet/connect")}>
      Connect a proxy
    </ButtonLink>
  );
  return (
    <Empty icon={Network} title={title} action={isAdmin && connect}>
      {isAdmin ? "Connect" : "Ask an admin to connect"} a ProxySQL or Readyset to see its queries, and which of them are
      worth caching.
    </Empty>
  );
}
