import { ROLES, type Role } from "@cachedeck/core/access/role";

export const ROLE_LABELS: Record<Role, string> = { viewer: "Viewer", operator: "Operator", admin: "Admin" };

export const ROLE_OPTIONS = ROLES.map((value) => ({ value, label: ROLE_LABELS[value] }));

export const ROLE_HINTS: Record<Role, string> = {
  viewer: "Sees queries, caches, alerts and history. Changes nothing.",
  operator: "Also creates, tunes and removes caches and alert rules.",
  admin: "Also connects nodes and manages people and settings.",
};
