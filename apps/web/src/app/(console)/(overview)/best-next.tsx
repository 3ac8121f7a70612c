"use client";
import { formatDuration } from "@cachedeck/core/time/duration";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Sparkles } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAnnounce } from "#caches/changes.ts";
import { useCacheControls } from "#caches/controls.ts";
import { QueryLink } from "#figures/query-link.tsx";
import { useHref } from "#shell/cluster.tsx";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Button, ButtonLink } from "#ui/button.tsx";
import { Checkbox } from "#ui/field.tsx";
import { formatCores, formatPercent, formatRate, plural } from "#ui/format.ts";
import { Section } from "#ui/page.tsx";
import { Empty, Loaded } from "#ui/states.tsx";
import { Table, Td, Th } from "#ui/table.tsx";
import { toast } from "#ui/toast.tsx";
import { MOST_SUGGESTED } from "./suggested.ts";

type Ranking = Outputs["advisor"]["opportunities"];
type Item = Ranking["items"][number];

const FEW = 5;

const savedBy = ({ cpuSavedCores, timeSavedCores }: Item): number => cpuSavedCores ?? timeSavedCores ?? 0;

function headline(chosen: readonly Item[], { corePrice, currency }: Ranking): string {
  if (chosen.length === 0) return "Choose the caches to create.";
  const cores = chosen.reduce((sum, item) => sum + savedBy(item), 0);
  const subject = chosen.length === 1 ? "This cache" : `These ${chosen.length} caches`;
  if (chosen.some(({ cpuSavedCores }) => cpuSavedCores === null)) {
    return `${subject} would free ${formatCores(cores)} of backend time. CPU is not measured.`;
  }
  const money = new Intl.NumberFormat("en-US", { style: "currency", currency });
  return `${subject} would free ${formatCores(cores)}${corePrice ? `, worth ${money.format(cores * corePrice)} a month` : ""}.`;
}

interface RowsProps {
  items: Item[];
  chosen: Item[];
  /** `null` for those who cannot create caches. */
  onChoose: ((id: number, chosen: boolean) => void) | null;
}

function Rows({ items, chosen, onChoose }: RowsProps): ReactNode {
  return (
    <Table label="Best next caches">
      <thead>
        <tr>
          <Th>Query</Th>
          <Th numeric className="max-md:hidden">
            Calls
          </Th>
          <Th numeric>TTL</Th>
          <Th numeric className="max-sm:hidden">
            Expected hits
          </Th>
          <Th numeric>Frees</Th>
        </tr>
      </thead>
      <tbody>
        {items.map((item) => (
          <tr key={item.id}>
            <Td className="w-full max-w-0">
              <div className="flex items-center gap-3">
                {onChoose && (
                  <Checkbox
                    hideLabel
                    label={`Cache query ${item.id}`}
                    checked={chosen.includes(item)}
                    onChange={(checked) => onChoose(item.id, checked)}
                  />
                )}
                <QueryLink query={item} />
              </div>
            </Td>
            <Td numeric className="max-md:hidden">
              {formatRate(item.callsPerSecond)}
            </Td>
            <Td numeric>{formatDuration(item.ttlMs)}</Td>
            <Td numeric className="max-sm:hidden">
              {formatPercent(item.hitRatio)}
            </Td>
            <Td numeric>{formatCores(savedBy(item))}</Td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

export function BestNext(): ReactNode {
  const trpc = useTRPC();
  const { cluster, enabled } = useCacheControls();
  const announce = useAnnounce();
  const [shown, setShown] = useState(FEW);
  // Once a box has been ticked or cleared the choice is the person's, and a new ranking does not add to it.
  const [chosenIds, setChosenIds] = useState<number[] | null>(null);
  const ranking = useQuery(trpc.advisor.opportunities.queryOptions({ name: cluster.name, limit: MOST_SUGGESTED }));
  // Under the pointer the rows hold still, so that a click creates the caches that were read.
  const [held, setHeld] = useState<Item[] | null>(null);
  const all = held ?? ranking.data?.items ?? [];
  const items = all.filter(({ id }, place) => place < shown || chosenIds?.includes(id));
  const chosen = chosenIds ? items.filter(({ id }) => chosenIds.includes(id)) : items.slice(0, FEW);
  const create = useMutation(
    trpc.advisor.create.mutationOptions({
      async onSuccess(results) {
        const made = results.filter(({ error }) => error === null);
        const refused = results.find(({ error }) => error !== null)?.error;
        if (refused)
          toast({
            failed: true,
            title: `${plural(results.length - made.length, "cache")} not created`,
            description: refused,
          });
        if (made.length > 0)
          await announce(
            { title: `${plural(made.length, "cache")} created` },
            made.map(({ changeId }) => changeId),
          );
        setChosenIds(null);
        setHeld(null);
      },
    }),
  );

  function choose(id: number, ticked: boolean): void {
    const others = chosen.map((item) => item.id).filter((other) => other !== id);
    setChosenIds(ticked ? [...others, id] : others);
  }

  const actions = (
    <>
      <ButtonLink size="sm" variant="ghost" href={useHref()("/settings/advisor")}>
        Advisor settings
      </ButtonLink>
      {all.length > FEW && (
        <Button size="sm" onClick={() => setShown(shown === FEW ? MOST_SUGGESTED : FEW)}>
          {shown === FEW ? "Show more" : "Show fewer"}
        </Button>
      )}
      {enabled && chosen.length > 0 && (
        <Button
          size="sm"
          variant="primary"
          busy={create.isPending}
          onClick={() => create.mutate({ caches: chosen.map(({ id, ttlMs }) => ({ id, ttl: formatDuration(ttlMs) })) })}
        >
          Create {plural(chosen.length, "cache")}
        </Button>
      )}
    </>
  );
  return (
    <div onPointerEnter={() => setHeld(all.length > 0 ? all : null)} onPointerLeave={() => setHeld(null)}>
      <Section
        title="Best next caches"
        description={ranking.data && items.length > 0 && headline(chosen, ranking.data)}
        actions={actions}
      >
        <Loaded query={ranking}>
          {({ why }) =>
            why ? (
              <Empty icon={Sparkles} title="Nothing to suggest">
                {why}
              </Empty>
            ) : (
              <Rows items={items} chosen={chosen} onChoose={enabled ? choose : null} />
            )
          }
        </Loaded>
      </Section>
    </div>
  );
}
