"use client";
import { useQuery } from "@tanstack/react-query";
import { Network } from "lucide-react";
import type { ReactNode } from "react";
import { CacheControlsProvider } from "#caches/provider.tsx";
import { type Cluster, useHref, WithCluster } from "#shell/cluster.tsx";
import { useCan } from "#shell/me.ts";
import { useTRPC } from "#trpc/client.tsx";
import { ButtonLink } from "#ui/button.tsx";
import { Empty, Loaded } from "#ui/states.tsx";

function WithNodes({ cluster, children }: { cluster: Cluster; children: ReactNode }): ReactNode {
  const nodes = useQuery(useTRPC().fleet.nodes.queryOptions({ name: cluster.name }));
  const isAdmin = useCan("admin");
  const connect = (
    <ButtonLink variant="primary" href={useHref()("/fleet/connect")}>
      Connect a proxy
    </ButtonLink>
  );
  if (!nodes.data) return <Loaded query={nodes}>{() => null}</Loaded>;
  if (nodes.data.items.length > 0) return <CacheControlsProvider cluster={cluster}>{children}</CacheControlsProvider>;
  return (
    <Empty icon={Network} title={`${cluster.name} has no nodes yet`} action={isAdmin && connect}>
      {isAdmin ? "Connect" : "Ask an admin to connect"} a ProxySQL or Readyset to see its queries, and which of them are
      worth caching.
    </Empty>
  );
}

/** Draws its sections, with cache controls, for a cluster that has a node. Otherwise it leads to connecting one. */
export function ClusterScreen({ children }: { children: ReactNode }): ReactNode {
  return <WithCluster>{(cluster) => <WithNodes cluster={cluster}>{children}</WithNodes>}</WithCluster>;
}
