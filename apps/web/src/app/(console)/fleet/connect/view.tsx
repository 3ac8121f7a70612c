"use client";
import { useQuery } from "@tanstack/react-query";
import { ArrowRight, Lock, Plus } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useRef, useState } from "react";
import { type Cluster, useCluster, useHref } from "#shell/cluster.tsx";
import { useCan } from "#shell/me.ts";
import { trpcClient, useTRPC } from "#trpc/client.tsx";
import { Button, ButtonLink } from "#ui/button.tsx";
import { Checkbox, Field, Input } from "#ui/field.tsx";
import { plural } from "#ui/format.ts";
import { Page, Section } from "#ui/page.tsx";
import { Empty, Loaded } from "#ui/states.tsx";
import { ENGINE_WORDS } from "../engines.ts";
import { addressOf, Health } from "../health.tsx";
import { NodeForm } from "./node-form.tsx";

export function ConnectView({ cluster }: { cluster: Cluster | null }): ReactNode {
  const href = useHref();
  const isAdmin = useCan("admin");
  return (
    <Page narrow title={cluster ? "Connect a node" : "New cluster"} parent={{ href: href("/fleet"), label: "Fleet" }}>
      <div className="mx-auto flex w-full max-w-xl flex-col gap-8">
        {!isAdmin && (
          <Empty icon={Lock} title="Only admins can connect servers">
            Ask one to do it, or to make you an admin.
          </Empty>
        )}
        {isAdmin && (cluster ? <MoreNodes cluster={cluster} /> : <FirstNode />)}
      </div>
    </Page>
  );
}

function FirstNode(): ReactNode {
  const router = useRouter();
  const { clusters } = useCluster();
  const [name, setName] = useState(clusters.length === 0 ? "production" : "");
  const [observeOnly, setObserveOnly] = useState(false);
  const made = useRef<string | null>(null);

  /** A failed test leaves an empty cluster behind, which the next try replaces. */
  async function makeCluster(): Promise<string> {
    if (made.current !== null) await trpcClient.fleet.removeCluster.mutate({ name: made.current });
    made.current = null;
    made.current = (await trpcClient.fleet.createCluster.mutate({ name, observeOnly })).name;
    return made.current;
  }

  return (
    <Section
      title="Start with a proxy"
      description="Cachedeck tests the address and finds the servers behind it. It changes no rule until you create a cache."
    >
      <NodeForm
        observeOnly={observeOnly}
        takenNames={[]}
        cluster={makeCluster}
        onConnected={(cluster) => router.replace(`/fleet/connect?${new URLSearchParams({ cluster })}`)}
      >
        <Field label="Cluster" hint="A name for the proxies and backends that serve one set of data.">
          <Input required value={name} maxLength={64} onChange={(event) => setName(event.target.value)} />
        </Field>
        <Checkbox
          label="Observe only"
          hint="Nothing is ever written to its servers, and read-only accounts are enough."
          checked={observeOnly}
          onChange={setObserveOnly}
        />
      </NodeForm>
    </Section>
  );
}

function MoreNodes({ cluster }: { cluster: Cluster }): ReactNode {
  const href = useHref();
  const nodes = useQuery(useTRPC().fleet.nodes.queryOptions({ name: cluster.name }));
  const [byHand, setByHand] = useState(false);
  return (
    <Loaded query={nodes}>
      {({ items, discovered }) => {
        const shared = {
          observeOnly: cluster.observeOnly,
          takenNames: items.map(({ name }) => name),
          cluster: async (): Promise<string> => cluster.name,
        };
        return (
          <>
            {items.length > 0 && (
              <Section title={`Connected to ${cluster.name}`}>
                <ul className="card divide-y">
                  {items.map((node) => (
                    <li key={node.id} className="flex h-9 items-center gap-3 px-4">
                      <span className="truncate font-medium">{node.name}</span>
                      <span className="mr-auto truncate font-mono text-xs text-faint">{addressOf(node)}</span>
                      <Health node={node} />
                    </li>
                  ))}
                </ul>
              </Section>
            )}
            {[...Map.groupBy(discovered, ({ engine }) => engine)].map(([engine, found]) => (
              <Section
                key={engine}
                title={`Found ${plural(found.length, `${ENGINE_WORDS[engine].label} server`)}`}
                description={`Named by ${[...new Set(found.flatMap(({ seenBy }) => seenBy))].join(", ")}. ${
                  engine === "mysql" ? "Connect them for p95 and CPU per query." : "Connect them to count their hits."
                }`}
              >
                <NodeForm {...shared} found={{ engine, addresses: found.map(addressOf) }} />
              </Section>
            ))}
            {byHand || items.length === 0 ? (
              <Section title="Add a server">
                <NodeForm {...shared} onConnected={() => setByHand(false)} />
              </Section>
            ) : (
              <div className="flex flex-wrap justify-between gap-2">
                <Button onClick={() => setByHand(true)}>
                  <Plus /> Add another server
                </Button>
                <ButtonLink variant={discovered.length > 0 ? "secondary" : "primary"} href={href("/queries")}>
                  Browse queries <ArrowRight />
                </ButtonLink>
              </div>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
