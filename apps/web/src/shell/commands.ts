import { hasRole, type Role } from "@cachedeck/core/access/role";
import {
  Bell,
  BellOff,
  Braces,
  FlaskConical,
  GitCompareArrows,
  HardDrive,
  History,
  KeyRound,
  Layers,
  LockKeyhole,
  LogOut,
  type LucideIcon,
  Mail,
  Pause,
  Plus,
  Undo2,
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
  /** Other words that find it. */
  keywords?: string;
  run: () => void;
}

/** Things that are done on a page, with the least role that may do them. */
const TASKS: [path: string, label: string, Icon: LucideIcon, role: Role, keywords?: string][] = [
  ["/fleet/connect", "Connect a node", Plus, "admin", "add proxysql readyset mysql mariadb backend server"],
  ["/fleet/connect?new", "Add a cluster", Layers, "admin", "new connect"],
  ["/fleet", "Remove a cluster, or make it observe-only", Layers, "admin", "delete"],
  ["/queries?verdict=safe&cached=no", "Create a cache", Zap, "operator", "add new"],
  ["/caches", "Change, flush, remove or adopt a cache", Zap, "operator", "ttl delete"],
  ["/caches", "Pause or resume all caches", Pause, "operator", "incident stop"],
  ["/compare", "Save a comparison, or add a note", GitCompareArrows, "operator", "marker deploy"],
  ["/runs", "Import a run", FlaskConical, "operator", "sysbench perf"],
  ["/alerts/rules", "Add or edit an alert rule", Bell, "operator"],
  ["/alerts/silences", "Silence alerts", BellOff, "operator", "mute"],
  ["/alerts/history", "See past alerts", History, "viewer", "history"],
  ["/activity?subject=cache", "Undo a change", Undo2, "operator", "audit log"],
  ["/settings/advisor", "Set up the advisor and autopilot", Zap, "admin", "staleness price"],
  ["/settings/people", "Invite someone or change a role", UserPlus, "admin", "people users team"],
  ["/settings/tokens", "Create or revoke an API token", KeyRound, "viewer", "cli"],
  ["/settings/mail", "Set up mail or a webhook", Mail, "admin", "email smtp slack"],
  ["/settings/storage", "Limit the disk that history takes", HardDrive, "admin", "storage budget retention"],
  ["/settings/sign-in", "Set up single sign-on", LockKeyhole, "admin", "sso oidc openid"],
  ["/settings", "Change your password or time zone", LockKeyhole, "viewer", "account"],
  ["/reference", "Read the API reference", Braces, "viewer", "rest openapi"],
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
      ...TASKS.flatMap(([path, label, Icon, needed, keywords]) =>
        hasRole(role, needed) ? { ...visit({ path, label, Icon }), keywords } : [],
      ),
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
