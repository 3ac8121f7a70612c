"use client";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { CacheControlsProvider } from "#caches/provider.tsx";
import { type Cluster, NoNodes, WithCluster } from "#shell/cluster.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { Loaded } from "#ui/states.tsx";

function WithNodes({ cluster, children }: { cluster: Cluster; children: ReactNode }): ReactNode {
  const nodes = useQuery(useTRPC().fleet.nodes.queryOptions({ name: cluster.name }));

  if (!nodes.data) return <Loaded query={nodes}>{() => null}</Loaded>;
  if (nodes.data.items.length > 0) return <CacheControlsProvider cluster={cluster}>{children}</CacheControlsProvider>;
  return <NoNodes title={`${cluster.name} has no nodes yet`} />;
}

/** Draws its sections, with cache controls, for a cluster that has a node. Otherwise it leads to connecting one. */
export function ClusterScreen({ children }: { children: ReactNode }): ReactNode {
  return <WithCluster>{(cluster) => <WithNodes cluster={cluster}>{children}</WithNodes>}</WithCluster>;
}
