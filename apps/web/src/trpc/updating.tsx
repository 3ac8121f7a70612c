"use client";
import { type Query, useIsFetching } from "@tanstack/react-query";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useState } from "react";
import { Badge } from "#ui/badge.tsx";

/** One poll: no figure is younger than this anyway. */
const PRESENT_MS = 5000;

function isLeftOver({ state, observers }: Query, openedAtMs: number): boolean {
  return (
    state.data !== undefined &&
    openedAtMs - state.dataUpdatedAt > PRESENT_MS &&
    !observers.some((observer) => observer.getCurrentResult().isFetchedAfterMount)
  );
}

function Mark(): ReactNode {
  const [openedAtMs] = useState(Date.now);
  const count = useIsFetching({ predicate: (query) => isLeftOver(query, openedAtMs) });
  return (
    count > 0 && (
      <Badge dot="pulse" aria-busy>
        Updating
      </Badge>
    )
  );
}

/** A screen opens at once with what an earlier visit or a prefetch read. This says so until that has been read again. */
export function Updating(): ReactNode {
  return <Mark key={usePathname()} />;
}
