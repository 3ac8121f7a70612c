"use client";
import NextLink from "next/link";
import { type ComponentProps, type ReactNode, useState } from "react";
import { useDebounced } from "./debounce.ts";

/** A pointer or a held Tab key that crosses a list of links rests on none for this long. */
const REST_MS = 40;

export type LinkProps = Omit<
  ComponentProps<typeof NextLink>,
  "prefetch" | "onPointerEnter" | "onPointerLeave" | "onFocus" | "onBlur"
>;

/** Loads its screen, data and scripts included, once the pointer or the keyboard's focus rests on it. Until then it costs the server nothing. */
export function Link(props: LinkProps): ReactNode {
  const [pointed, setPointed] = useState(false);
  return (
    <NextLink
      {...props}
      prefetch={useDebounced(pointed, REST_MS)}
      onPointerEnter={() => setPointed(true)}
      onPointerLeave={() => setPointed(false)}
      onFocus={({ target }) => target.matches(":focus-visible") && setPointed(true)}
      onBlur={() => setPointed(false)}
      onClick={(event) => {
        // A link keeps the focus after Enter, and would otherwise load its screen again each time that went stale.
        if (event.detail === 0) setPointed(false);
        props.onClick?.(event);
      }}
    />
  );
}
