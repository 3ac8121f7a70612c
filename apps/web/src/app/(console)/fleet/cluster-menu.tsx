"use client";
import { useMutation } from "@tanstack/react-query";
import { Ellipsis } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import type { Cluster } from "#shell/cluster.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { Dialog } from "#ui/dialog.tsx";
import { Menu, MenuItem, MenuSeparator } from "#ui/menu.tsx";
import { RemovalForm } from "./removal-form.tsx";

export function ClusterMenu({ cluster: { name, observeOnly } }: { cluster: Cluster }): ReactNode {
  const trpc = useTRPC();
  const router = useRouter();
  const [removing, setRemoving] = useState(false);
  const update = useMutation(trpc.fleet.updateCluster.mutationOptions());
  const removal = useMutation(
    trpc.fleet.removeCluster.mutationOptions({
      meta: { inline: true },
      onSuccess: () => {
        setRemoving(false);
        router.replace("/fleet");
      },
    }),
  );
  const trigger = (
    <Button icon aria-label="Cluster actions">
      <Ellipsis />
    </Button>
  );
  return (
    <>
      <Menu trigger={trigger}>
        <MenuItem href="/fleet/connect?new">New cluster</MenuItem>
        <MenuItem onClick={() => update.mutate({ name, observeOnly: !observeOnly })}>
          {observeOnly ? "Allow caches" : "Make observe-only"}
        </MenuItem>
        <MenuSeparator />
        <MenuItem danger onClick={() => setRemoving(true)}>
          Remove cluster
        </MenuItem>
      </Menu>
      <Dialog
        title={`Remove ${name}?`}
        description="Its nodes, queries and all their history are deleted. This cannot be undone."
        open={removing}
        onOpenChange={setRemoving}
      >
        <RemovalForm
          name={name}
          mayHoldCaches={!observeOnly}
          removal={removal}
          onRemove={(caches) => removal.mutate({ name, caches })}
        />
      </Dialog>
    </>
  );
}
