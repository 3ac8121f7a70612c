import type { CacheInfo } from "@cachedeck/api/caches/outputs";
import type { QueryInfo } from "@cachedeck/api/queries/describe";
import { createContext, use } from "react";
import type { Cluster } from "#shell/cluster.tsx";

export type CachedQuery = QueryInfo & { cache: CacheInfo };

export type CacheDialog =
  | { kind: "caution"; query: QueryInfo; ttl?: string }
  | { kind: "custom-ttl" | "settings" | "statements" | "flush"; query: QueryInfo };

export interface CacheControls {
  cluster: Cluster;
  /** False for a viewer, and on an observe-only cluster. */
  enabled: boolean;
  open: (dialog: CacheDialog) => void;
}

export const CacheControlsContext = createContext<CacheControls | null>(null);

export function useCacheControls(): CacheControls {
  const controls = use(CacheControlsContext);
  if (!controls) throw new Error("Cache controls need a CacheControlsProvider above them.");
  return controls;
}

export function isCached<Query extends QueryInfo>(query: Query): query is Query & CachedQuery {
  return query.cache !== null;
}
