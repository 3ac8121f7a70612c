"use client";
import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import type { Cluster } from "#shell/cluster.tsx";
import { trpcClient, useTRPC } from "#trpc/client.tsx";
import { MenuItem, MenuSeparator, MoreMenu } from "#ui/menu.tsx";
import { RemovalDialog } from "./removal-dialog.tsx";

export function ClusterMenu({ cluster: { name, observeOnly } }: { cluster: Cluster }): ReactNode {
  const trpc = useTRPC();
  const router = useRouter();
  const [removing, setRemoving] = useState(false);
  const update = useMutation(trpc.fleet.updateCluster.mutationOptions());
  return (
    <>
      <MoreMenu inHeader label="Cluster actions">
        <MenuItem href="/fleet/connect?new">New cluster</MenuItem>
        <MenuItem onClick={() => update.mutate({ name, observeOnly: !observeOnly })}>
          {observeOnly ? "Allow caches" : "Make observe-only"}
        </MenuItem>
        <MenuSeparator />
        <MenuItem danger onClick={() => setRemoving(true)}>
          Remove cluster
        </MenuItem>
      </MoreMenu>
      {removing && (
        <RemovalDialog
          name={name}
          description="Its nodes, queries and all their history are deleted. This cannot be undone."
          mayHoldCaches={!observeOnly}
          remove={(caches) =>
            trpcClient.fleet.removeCluster.mutate({ name, caches }).then(() => router.replace("/fleet"))
          }
          onClose={() => setRemoving(false)}
        />
      )}
    </>
  );
}
