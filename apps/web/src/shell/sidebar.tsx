"use client";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Braces, ChevronsUpDown, LogOut, Plus, Search, UserRound } from "lucide-react";
import { useLinkStatus } from "next/link";
import { usePathname, useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "#trpc/client.tsx";
import { Badge } from "#ui/badge.tsx";
import { formatCount } from "#ui/format.ts";
import { Link } from "#ui/link.tsx";
import { Menu, MenuChoice, MenuGroup, MenuItem, MenuSeparator } from "#ui/menu.tsx";
import { useCluster, useHref } from "./cluster.tsx";
import { FIRING_COUNT } from "./firing-count.ts";
import { Logo } from "./logo.tsx";
import { useCan, useMe } from "./me.ts";
import { SCREENS, screenPath } from "./screens.ts";
import { signOut } from "./session.ts";
import { useThemeChoice } from "./theme.tsx";

const ROW =
  "flex w-full min-w-0 items-center gap-2.5 rounded-md px-2 text-left hover:bg-hover data-popup-open:bg-hover";

export function Sidebar({ onSearch }: { onSearch: () => void }): ReactNode {
  const href = useHref();
  const current = screenPath(usePathname());
  return (
    <div className="flex h-full flex-col gap-3 overflow-y-auto bg-canvas px-2.5 py-2">
      <ClusterSwitcher />
      <button
        type="button"
        onClick={onSearch}
        aria-keyshortcuts="Control+K"
        className="control flex shrink-0 items-center gap-2.5 border-line px-2 text-faint hover:text-ink"
      >
        <Search />
        Search
        <kbd className="ml-auto font-sans text-xs max-lg:hidden">Ctrl K</kbd>
      </button>
      <nav aria-label="Screens" className="flex flex-1 flex-col gap-4">
        {SCREENS.map((group) => (
          <div key={group[0]?.path} className="flex flex-col gap-px">
            {group.map(({ path, label, Icon }) => (
              <Link
                key={path}
                href={href(path)}
                aria-current={path === current ? "page" : undefined}
                className={`${ROW} h-9 font-medium text-muted aria-[current]:bg-hover aria-[current]:text-ink lg:h-7.5`}
              >
                <Icon className="size-4" strokeWidth={1.75} />
                {label}
                {path === "/alerts" && <FiringCount />}
                <Pending />
              </Link>
            ))}
          </div>
        ))}
      </nav>
      <PersonMenu />
    </div>
  );
}

function FiringCount(): ReactNode {
  const { data } = useQuery(useTRPC().alerts.list.queryOptions(FIRING_COUNT));
  if (!data?.total) return null;
  return (
    <Badge tone="danger" className="-mr-1 ml-auto">
      {formatCount(data.total)} firing
    </Badge>
  );
}

function ClusterSwitcher(): ReactNode {
  const { cluster, clusters } = useCluster();
  const isAdmin = useCan("admin");
  const router = useRouter();
  const href = useHref();
  const screen = screenPath(usePathname());
  const trigger = (
    <button
      type="button"
      disabled={clusters.length === 0}
      aria-label={`Cluster: ${cluster?.name ?? "none"}`}
      className={`${ROW} h-9 shrink-0 gap-2! px-1.5!`}
    >
      <Logo />
      <span className="truncate text-[0.875rem] font-medium">{cluster?.name ?? "Cachedeck"}</span>
      {cluster?.observeOnly && <Badge>Observing</Badge>}
      {cluster?.cachesPaused && <Badge tone="warn">Paused</Badge>}
      {clusters.length > 0 && <ChevronsUpDown className="ml-auto text-faint" />}
    </button>
  );
  return (
    <Menu trigger={trigger} align="start">
      <MenuGroup label="Clusters">
        <MenuChoice
          options={clusters.map(({ name }) => ({ value: name, label: <span className="truncate">{name}</span> }))}
          value={cluster?.name ?? ""}
          onChange={(name) => router.push(href(screen, { cluster: name }))}
        />
      </MenuGroup>
      {isAdmin && (
        <>
          <MenuSeparator />
          <MenuItem href={href("/fleet/connect")}>
            <Plus />
            Connect a node or cluster
          </MenuItem>
        </>
      )}
    </Menu>
  );
}

function PersonMenu(): ReactNode {
  const { name, email, role } = useMe();
  const href = useHref();
  const theme = useThemeChoice();
  const leave = useMutation({ mutationFn: signOut });
  const trigger = (
    <button type="button" aria-label={`Account: ${name}`} className={`${ROW} h-9 shrink-0 gap-2! px-1.5!`}>
      <span className="grid size-5 shrink-0 place-items-center rounded-full bg-line-strong text-[10px] font-medium uppercase">
        {[...name][0]}
      </span>
      <span className="truncate font-medium">{name}</span>
      <span className="ml-auto text-xs text-faint capitalize">{role}</span>
    </button>
  );
  return (
    <Menu trigger={trigger} align="start">
      <MenuGroup label={email}>
        <MenuItem href={href("/settings")}>
          <UserRound />
          Your account
        </MenuItem>
        <MenuItem href={href("/reference")}>
          <Braces />
          API reference
        </MenuItem>
      </MenuGroup>
      <MenuSeparator />
      <MenuGroup label="Theme">
        <MenuChoice {...theme} />
      </MenuGroup>
      <MenuSeparator />
      <MenuItem onClick={() => leave.mutate()}>
        <LogOut />
        Sign out
      </MenuItem>
    </Menu>
  );
}

/** Stands in for a loading screen, which React would keep up for 300 ms however soon the page is ready. */
function Pending(): ReactNode {
  return (
    useLinkStatus().pending && <span aria-hidden className="ml-auto size-1.5 animate-pulse rounded-full bg-accent" />
  );
}
