import { Time } from "#time/time.tsx";
import { Badge } from "#ui/badge.tsx";
import type { Column } from "#ui/data-table.tsx";

export const EXPIRY_COLUMN: Column<{ expiresAt: string | null }> = {
  title: "Expires",
  className: "text-muted sm:min-w-28",
  cell({ expiresAt }) {
    if (!expiresAt) return "Never";
    return Date.parse(expiresAt) < Date.now() ? <Badge tone="warn">Expired</Badge> : <Time at={expiresAt} />;
  },
};
