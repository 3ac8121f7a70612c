import { hasRole, type Role } from "@cachedeck/core/access/role";
import {
  Braces,
  HardDrive,
  KeyRound,
  Layers,
  LockKeyhole,
  LogOut,
  type LucideIcon,
  Mail,
  Pause,
  Plus,
  UserPlus,
  Zap,
} from "lucide-react";
import { usePathname, useRouter } from "next/navigation";
import { useCluster, useHref } from "./cluster.tsx";
import { useMe } from "./me.ts";
import { SCREENS, type Screen, screenPath } from "./screens.ts";
import { signOut } from "./session.ts";
import { applyTheme, THEMES } from "./theme.tsx";

export interface Command {
  id: string;
  label: string;
  /** Without one, the label is SQL. */
  Icon?: LucideIcon;
  hint?: string;
  run: () => void;
}

/** Things that are done on a page, with the least role that may do them. */
const TASKS: (Screen & { role: Role })[] = [
  { path: "/fleet/connect", label: "Connect a node or cluster", Icon: Plus, role: "admin" },
  { path: "/queries", label: "Create a cache", Icon: Zap, role: "operator" },
  { path: "/caches", label: "Pause or resume all caches", Icon: Pause, role: "operator" },
  { path: "/settings/advisor", label: "Set up the advisor and autopilot", Icon: Zap, role: "admin" },
  { path: "/settings/people", label: "Invite someone or change a role", Icon: UserPlus, role: "admin" },
  { path: "/settings/tokens", label: "Create an API token", Icon: KeyRound, role: "viewer" },
  { path: "/settings/mail", label: "Set up mail", Icon: Mail, role: "admin" },
  { path: "/settings/storage", label: "Limit the disk that history takes", Icon: HardDrive, role: "admin" },
  { path: "/settings/sign-in", label: "Set up single sign-on", Icon: LockKeyhole, role: "admin" },
  { path: "/settings", label: "Change your password or time zone", Icon: LockKeyhole, role: "viewer" },
  { path: "/reference", label: "Read the API reference", Icon: Braces, role: "viewer" },
];

export function useCommands(): { screens: Command[]; actions: Command[] } {
  const router = useRouter();
  const href = useHref();
  const { role } = useMe();
  const { cluster, clusters } = useCluster();
  const screen = screenPath(usePathname());
  const visit = ({ path, label, Icon }: Screen): Command => ({
    id: label,
    label,
    Icon,
    run: () => router.push(href(path)),
  });
  return {
    screens: SCREENS.flat().map(visit),
    actions: [
      ...clusters
        .filter(({ id }) => id !== cluster?.id)
        .map(({ id, name }) => ({
          id: `cluster ${id}`,
          label: `Switch to cluster ${name}`,
          Icon: Layers,
          run: () => router.push(href(screen, { cluster: name })),
        })),
      ...TASKS.filter((task) => hasRole(role, task.role)).map(visit),
      ...THEMES.map(({ value, Icon }) => ({
        id: value,
        label: `Use the ${value} theme`,
        Icon,
        run: () => applyTheme(value),
      })),
      { id: "sign-out", label: "Sign out", Icon: LogOut, run: signOut },
    ],
  };
}
