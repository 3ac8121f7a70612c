"use client";
import { Autocomplete } from "@base-ui/react/autocomplete";
import { Dialog } from "@base-ui/react/dialog";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Search, Server } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useTRPC } from "#trpc/client.tsx";
import { useDebounced } from "#ui/debounce.ts";
import { Backdrop } from "#ui/dialog.tsx";
import { matches } from "#ui/matches.ts";
import { Sql } from "#ui/sql.tsx";
import { useHref } from "./cluster.tsx";
import { type Command, useCommands } from "./commands.ts";

interface Group {
  value: string;
  items: Command[];
}

export function CommandPalette({ open, onClose }: { open: boolean; onClose: () => void }): ReactNode {
  return (
    <Dialog.Root open={open} onOpenChange={(next) => next || onClose()}>
      <Dialog.Portal>
        <Backdrop />
        <Dialog.Popup
          aria-label="Search"
          className="floating fixed inset-x-3 top-[12dvh] z-40 mx-auto max-w-2xl overflow-hidden rounded-xl"
        >
          <Finder onClose={onClose} />
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function useResults(typed: string): { groups: Group[]; nothing: string } {
  const router = useRouter();
  const href = useHref();
  const { screens, actions } = useCommands();
  const text = useDebounced(typed);
  const search = useQuery(
    useTRPC().search.queryOptions(
      { text },
      { enabled: text !== "", placeholderData: keepPreviousData, meta: { live: false } },
    ),
  );
  const { queries = [], nodes = [] } = (typed && search.data) || {};
  const isTyped = ({ label, keywords = "" }: Command): boolean => matches(`${label} ${keywords}`, typed);
  const found = (path: string, label: string, cluster: string): Command => ({
    id: path,
    label,
    hint: cluster,
    run: () => router.push(href(path, { cluster })),
  });
  const groups = [
    { value: "Go to", items: screens.filter(isTyped) },
    { value: "Actions", items: actions.filter(isTyped) },
    {
      value: "Nodes",
      items: nodes.map(({ id, name, cluster }) => ({ ...found(`/fleet/${id}`, name, cluster), Icon: Server })),
    },
    { value: "Queries", items: queries.map(({ id, text, cluster }) => found(`/queries/${id}`, text, cluster)) },
  ];
  const searching = text !== typed || search.isFetching;
  return {
    groups: groups.filter(({ items }) => items.length > 0),
    nothing: searching ? "Searching…" : (search.error?.message ?? "No query, node or action matches."),
  };
}

function Finder({ onClose }: { onClose: () => void }): ReactNode {
  const [typed, setTyped] = useState("");
  const { groups, nothing } = useResults(typed.trim());
  return (
    <Autocomplete.Root
      open
      inline
      items={groups}
      filter={null}
      value={typed}
      onValueChange={(text, { reason }) => reason === "item-press" || setTyped(text)}
      autoHighlight="always"
      keepHighlight
    >
      <div className="flex items-center gap-2.5 border-b px-4">
        <Search className="size-4 text-faint" />
        <Autocomplete.Input
          aria-label="Find a query, node or action"
          placeholder="Find a query, node or action…"
          maxLength={500}
          className="h-12 min-w-0 flex-1 text-[1rem] outline-none placeholder:text-faint sm:text-base"
        />
      </div>
      <Autocomplete.Empty>
        <p className="py-10 text-center text-faint">{nothing}</p>
      </Autocomplete.Empty>
      <Autocomplete.List
        aria-label="Results"
        className="max-h-[min(26rem,60dvh)] scroll-py-8 overflow-y-auto p-2 empty:hidden"
      >
        {(group: Group) => (
          <Autocomplete.Group key={group.value} items={group.items} className="not-first:mt-2">
            <Autocomplete.GroupLabel className="px-2 py-1 text-xs text-faint">{group.value}</Autocomplete.GroupLabel>
            <Autocomplete.Collection>
              {(command: Command) => (
                <Autocomplete.Item
                  key={command.id}
                  value={command}
                  className="option gap-2.5"
                  onClick={() => {
                    onClose();
                    command.run();
                  }}
                >
                  {command.Icon && <command.Icon className="text-faint" />}
                  {command.Icon ? <span className="truncate">{command.label}</span> : <Sql text={command.label} />}
                  <span className="ml-auto shrink-0 text-xs text-faint">{command.hint}</span>
                </Autocomplete.Item>
              )}
            </Autocomplete.Collection>
          </Autocomplete.Group>
        )}
      </Autocomplete.List>
    </Autocomplete.Root>
  );
}
