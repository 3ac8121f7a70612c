import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";

const TONES = {
  neutral: "bg-hover text-muted",
  accent: "bg-accent/10 text-accent",
  good: "bg-good/10 text-good",
  warn: "bg-warn/10 text-warn",
  danger: "bg-danger/10 text-danger",
};

export type Tone = keyof typeof TONES;

interface BadgeProps extends ComponentProps<"span"> {
  tone?: Tone;
  /** A dot marks a state; a pulsing one, a state that is passing. */
  dot?: boolean | "pulse";
}

export function Badge({ tone = "neutral", dot, className, children, ...rest }: BadgeProps): ReactNode {
  return (
    <span
      className={clsx(
        "inline-flex h-5 shrink-0 items-center gap-1.5 rounded-[5px] px-1.5 align-middle text-xs font-medium whitespace-nowrap [&>svg]:size-3",
        TONES[tone],
        className,
      )}
      {...rest}
    >
      {dot && <span className={clsx("size-1.5 rounded-full bg-current", dot === "pulse" && "animate-pulse")} />}
      {children}
    </span>
  );
}
