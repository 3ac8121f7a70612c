"use client";
import type { QueryInfo } from "@cachedeck/api/queries/describe";
import type { ReactNode } from "react";
import type { ButtonLook } from "#ui/button.tsx";
import { MenuGroup, MenuItem, MenuSeparator, SplitButton } from "#ui/menu.tsx";
import { RefusedButton } from "#ui/refused-button.tsx";
import { useSetCache } from "./changes.ts";
import { useCacheControls } from "./controls.ts";
import { TTL_PRESETS, TtlForm } from "./ttl.tsx";
import { NOT_PROXIED } from "./verdict.tsx";

/** A safe query is cached at once. One that needs caution goes by way of its reasons. With no TTL, the server picks. */
function useCreate(
  query: QueryInfo,
  onDone?: () => void,
): ReturnType<typeof useSetCache> & { create(ttl?: string): void } {
  const { open } = useCacheControls();
  const set = useSetCache("created", onDone);
  return {
    ...set,
    create: (ttl) =>
      query.verdict === "safe" ? set.mutate({ id: query.id, ttl }) : open({ kind: "caution", query, ttl }),
  };
}

export function CreateButton({ query, size = "sm", variant }: { query: QueryInfo } & ButtonLook): ReactNode {
  const { enabled, open } = useCacheControls();
  const { create, isPending } = useCreate(query);
  const [option] = query.options;
  if (!enabled) return null;
  if (!option || option.verdict === "unsafe") {
    const why = option?.reasons.find(({ verdict }) => verdict === "unsafe")?.message ?? NOT_PROXIED;
    return (
      <RefusedButton size={size} why={why} className="min-w-29">
        Create cache
      </RefusedButton>
    );
  }
  const menu = (
    <>
      <MenuGroup label={`Cache on ${option.product} for`}>
        {TTL_PRESETS.map((ttl) => (
          <MenuItem key={ttl} onClick={() => create(ttl)}>
            {ttl}
          </MenuItem>
        ))}
        <MenuItem onClick={() => open({ kind: "custom-ttl", query })}>Custom TTL…</MenuItem>
      </MenuGroup>
      <MenuSeparator />
      <MenuItem onClick={() => open({ kind: "settings", query })}>More options…</MenuItem>
      {query.choice && <p className="max-w-60 px-2 pt-1 pb-1.5 text-xs text-faint">{query.choice}</p>}
    </>
  );
  return (
    <SplitButton
      size={size}
      variant={variant}
      disabled={isPending}
      menuLabel="Choose a TTL"
      menu={menu}
      onClick={() => create()}
    >
      Create cache
    </SplitButton>
  );
}

export function CustomTtlForm({ query, onDone }: { query: QueryInfo; onDone: () => void }): ReactNode {
  const { create, isPending, error } = useCreate(query, onDone);
  return <TtlForm submitLabel="Create cache" busy={isPending} error={error} onChoose={create} />;
}
