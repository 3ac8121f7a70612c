"use client";
import type { QueryInfo } from "@cachedeck/api/queries/describe";
import { type ReactNode, useCallback, useState } from "react";
import { Checkbox } from "#ui/field.tsx";

/** The most that one bulk call takes. */
const MAX_SELECTED = 500;

export interface Selection {
  chosen: ReadonlyMap<number, QueryInfo>;
  set: (queries: readonly QueryInfo[], selected: boolean) => void;
}

/** `current` holds the rows on hand, whose state replaces what it was when they were selected. */
export function useSelection(current: readonly QueryInfo[]): Selection {
  const [stored, setStored] = useState<ReadonlyMap<number, QueryInfo>>(new Map());
  const set = useCallback((queries: readonly QueryInfo[], selected: boolean) => {
    setStored((before) => {
      const after = new Map(before);
      for (const query of queries) {
        if (!selected) after.delete(query.id);
        else if (after.size < MAX_SELECTED) after.set(query.id, query);
      }
      return after;
    });
  }, []);
  const chosen = new Map(stored);
  if (stored.size > 0) for (const query of current) if (stored.has(query.id)) chosen.set(query.id, query);
  return { chosen, set };
}

interface SelectAllProps {
  selection: Selection;
  /** The first rows of the `total` that are listed. */
  queries: readonly QueryInfo[];
  total: number;
}

export function SelectAll({ selection, queries, total }: SelectAllProps): ReactNode {
  const reach = Math.min(queries.length, MAX_SELECTED);
  const { chosen, set } = selection;
  const all = chosen.size > 0 && chosen.size >= reach;
  return (
    <Checkbox
      hideLabel
      label={reach < total ? `Select the first ${reach}` : "Select all"}
      checked={all}
      ref={(input) => {
        if (input) input.indeterminate = chosen.size > 0 && !all;
      }}
      onChange={(checked) => set(checked ? queries : [...chosen.values()], checked)}
    />
  );
}

interface SelectOneProps {
  query: QueryInfo;
  selected: boolean;
  onSelect: Selection["set"];
}

export function SelectOne({ query, selected, onSelect }: SelectOneProps): ReactNode {
  return (
    <Checkbox
      hideLabel
      label={`Select query ${query.id}`}
      checked={selected}
      onChange={(checked) => onSelect([query], checked)}
    />
  );
}
