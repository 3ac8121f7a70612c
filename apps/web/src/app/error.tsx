"use client";
import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "#ui/button.tsx";
import { Empty } from "#ui/states.tsx";

export default function PageError(): ReactNode {
  return (
    <div className="mx-auto max-w-xl px-4 pt-[18dvh]">
      <Empty
        icon={CircleAlert}
        title="This page could not be shown"
        action={<Button onClick={() => location.reload()}>Try again</Button>}
      >
        Your caches carry on. If it happens again, run <code>cachedeck doctor</code> and read the server's log.
      </Empty>
    </div>
  );
}
