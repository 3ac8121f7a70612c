"use client";
import type { QueryInfo } from "@cachedeck/api/queries/describe";
import { Eraser, Pause, Play, Settings2, SquareTerminal, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { MenuItem, MenuSeparator, MoreMenu } from "#ui/menu.tsx";
import { useWish } from "./changes.ts";
import { type CachedQuery, isCached, useCacheControls } from "./controls.ts";
import { CreateButton } from "./create-button.tsx";
import { CacheState } from "./state.tsx";
import { TtlButton } from "./ttl.tsx";

export function CacheMenu({ query }: { query: CachedQuery }): ReactNode {
  const { enabled, open } = useCacheControls();
  const { mutate } = useWish(query.id);
  const { wanted, nodes } = query.cache;
  if (!enabled || wanted === "removed") return null;
  return (
    <MoreMenu label="Cache actions">
      <MenuItem onClick={() => mutate(wanted === "on" ? "pause" : "resume")}>
        {wanted === "on" ? <Pause /> : <Play />}
        {wanted === "on" ? "Pause" : "Resume"}
      </MenuItem>
      <MenuItem onClick={() => open({ kind: "settings", query })}>
        <Settings2 />
        Settings…
      </MenuItem>
      <MenuItem onClick={() => open({ kind: "statements", query })}>
        <SquareTerminal />
        Statements sent…
      </MenuItem>
      <MenuItem disabled={nodes.length === 0} onClick={() => open({ kind: "flush", query })}>
        <Eraser />
        Flush…
      </MenuItem>
      <MenuSeparator />
      <MenuItem danger onClick={() => mutate("remove")}>
        <Trash2 />
        Remove
      </MenuItem>
    </MoreMenu>
  );
}

/** The end of a query's row: the button that creates a cache, which gives way to the cache's state and controls. */
export function CacheCell({ query }: { query: QueryInfo }): ReactNode {
  return (
    <div className="flex flex-1 items-center justify-end">
      <span aria-live="polite" className="mr-auto flex not-empty:pr-1.5">
        {query.cache && <CacheState cache={query.cache} />}
      </span>
      {isCached(query) ? (
        <>
          <span className="mr-1.5 max-sm:hidden">
            <TtlButton cache={query.cache} />
          </span>
          <CacheMenu query={query} />
        </>
      ) : (
        <CreateButton query={query} />
      )}
    </div>
  );
}
