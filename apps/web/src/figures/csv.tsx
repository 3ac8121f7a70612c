"use client";
import type { CsvFile } from "@cachedeck/api/history/outputs";
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "#ui/button.tsx";
import { Tooltip } from "#ui/tooltip.tsx";

function save({ filename, text }: CsvFile): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = filename;
  link.click();
  URL.revokeObjectURL(link.href);
}

interface CsvButtonProps {
  /** Completes "Export … as CSV". */
  what: string;
  read: () => CsvFile | Promise<CsvFile>;
  size?: "sm" | "md";
}

export function CsvButton({ what, read, size = "md" }: CsvButtonProps): ReactNode {
  const { mutate, isPending } = useMutation({ mutationFn: async () => save(await read()) });
  const label = `Export ${what} as CSV`;
  return (
    <Tooltip content={label}>
      <Button
        icon
        size={size}
        variant={size === "sm" ? "ghost" : "secondary"}
        aria-label={label}
        busy={isPending}
        onClick={() => mutate()}
      >
        <Download />
      </Button>
    </Tooltip>
  );
}
