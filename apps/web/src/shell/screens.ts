import {
  Bell,
  FlaskConical,
  GitCompareArrows,
  History,
  LayoutGrid,
  type LucideIcon,
  Network,
  Settings,
  TextSearch,
  Zap,
} from "lucide-react";

export interface Screen {
  path: string;
  label: string;
  Icon: LucideIcon;
}

/** In the sidebar's groups. */
export const SCREENS: Screen[][] = [
  [
    { path: "/", label: "Overview", Icon: LayoutGrid },
    { path: "/queries", label: "Queries", Icon: TextSearch },
    { path: "/caches", label: "Caches", Icon: Zap },
    { path: "/fleet", label: "Fleet", Icon: Network },
  ],
  [
    { path: "/compare", label: "Compare", Icon: GitCompareArrows },
    { path: "/runs", label: "Runs", Icon: FlaskConical },
  ],
  [
    { path: "/alerts", label: "Alerts", Icon: Bell },
    { path: "/activity", label: "Activity", Icon: History },
    { path: "/settings", label: "Settings", Icon: Settings },
  ],
];

/** The screen that a page belongs to: "/queries" for "/queries/7". */
export function screenPath(pathname: string): string {
  return `/${pathname.split("/")[1]}`;
}
