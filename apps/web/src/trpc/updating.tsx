"use client";
import { type Query, useIsFetching } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Badge } from "#ui/badge.tsx";

/** One poll: no figure is younger than this anyway. */
const PRESENT_MS = 5000;

function isLeftOver({ state, observers }: Query): boolean {
  return (
    state.data !== undefined &&
    Date.now() - state.dataUpdatedAt > PRESENT_MS &&
    !observers.some((observer) => observer.getCurrentResult().isFetchedAfterMount)
  );
}

/** A screen opens at once with what an earlier visit or a prefetch read. This says so until that has been read again. */
export function Updating(): ReactNode {
  return (
    useIsFetching({ predicate: isLeftOver }) > 0 && (
      <Badge dot="pulse" aria-busy>
        Updating
      </Badge>
    )
  );
}
