import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "#ui/button.tsx";
import { Empty } from "#ui/states.tsx";

export default function NotFound(): ReactNode {
  return (
    <div className="mx-auto max-w-xl px-4 pt-[18dvh]">
      <Empty
        icon={SearchX}
        title="There is nothing at this address"
        action={<ButtonLink href="/">Go to the overview</ButtonLink>}
      >
        What it pointed to may have been removed.
      </Empty>
    </div>
  );
}
