"use client";
import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { type Cluster, NoNodes, useCluster, useHref, WithCluster } from "#shell/cluster.tsx";
import { useCan } from "#shell/me.ts";
import { useTRPC } from "#trpc/client.tsx";
import { Badge } from "#ui/badge.tsx";
import { ButtonLink } from "#ui/button.tsx";
import { plural } from "#ui/format.ts";
import { Page } from "#ui/page.tsx";
import { Problem } from "#ui/problem.tsx";
import { Loaded } from "#ui/states.tsx";
import { ClusterMenu } from "./cluster-menu.tsx";
import { Diagram } from "./diagram.tsx";
import { addressOf } from "./health.tsx";
import { LIVE_RANGE, loadsOf } from "./load.ts";
import { NodeTable } from "./node-table.tsx";

const ADDRESSES_NAMED = 4;

export function FleetView(): ReactNode {
  const { cluster } = useCluster();
  const href = useHref();
  const actions = useCan("admin") && cluster && (
    <>
      <ButtonLink variant="primary" href={href("/fleet/connect")}>
        <Plus /> Connect a node
      </ButtonLink>
      <ClusterMenu cluster={cluster} />
    </>
  );
  return (
    <Page title="Fleet" status={cluster?.observeOnly && <Badge>Observe only</Badge>} actions={actions}>
      <WithCluster>{(cluster) => <ClusterFleet cluster={cluster} />}</WithCluster>
    </Page>
  );
}

function ClusterFleet({ cluster }: { cluster: Cluster }): ReactNode {
  const trpc = useTRPC();
  const href = useHref();
  const isAdmin = useCan("admin");
  const nodes = useQuery(trpc.fleet.nodes.queryOptions({ name: cluster.name }));
  const loads = loadsOf(useQuery(trpc.history.nodeTotals.queryOptions({ name: cluster.name, ...LIVE_RANGE })).data);
  const review = isAdmin && (
    <ButtonLink size="sm" href={href("/fleet/connect")}>
      Review
    </ButtonLink>
  );
  return (
    <Loaded query={nodes}>
      {({ items, discovered }) =>
        items.length === 0 ? (
          <NoNodes title={`${cluster.name} has no nodes yet`} />
        ) : (
          <>
            {discovered.length > 0 && (
              <Problem
                tone="neutral"
                problem={{
                  message: `Your proxies name ${plural(discovered.length, "server")} that Cachedeck is not connected to.`,
                  fix:
                    discovered.slice(0, ADDRESSES_NAMED).map(addressOf).join(", ") +
                    (discovered.length > ADDRESSES_NAMED ? ", …" : ""),
                }}
                action={review}
              />
            )}
            <Diagram nodes={items.filter(({ profile }) => profile)} loads={loads} />
            <NodeTable nodes={items} loads={loads} />
          </>
        )
      }
    </Loaded>
  );
}
