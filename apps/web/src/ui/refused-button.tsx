import { clsx } from "clsx";
import type { ReactNode } from "react";
import { Button, type ButtonProps } from "./button.tsx";
import { Tooltip } from "./tooltip.tsx";

/** A button that cannot be used, and says why. Unlike a disabled one, it takes the pointer and the focus. */
export function RefusedButton({ why, className, ...button }: ButtonProps & { why: string }): ReactNode {
  return (
    <Tooltip content={why}>
      <Button
        variant="ghost"
        aria-disabled
        aria-description={why}
        className={clsx(
          "cursor-not-allowed! border-dashed border-line-strong! align-middle font-normal text-faint! hover:bg-transparent",
          className,
        )}
        {...button}
      />
    </Tooltip>
  );
}
