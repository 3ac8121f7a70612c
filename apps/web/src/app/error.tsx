"use client";
import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useOwnProblem } from "#shell/health.ts";
import { Button } from "#ui/button.tsx";
import { Empty } from "#ui/states.tsx";

export default function PageError(): ReactNode {
  const problem = useOwnProblem();
  return (
    <div className="mx-auto max-w-xl px-4 pt-[18dvh]">
      <Empty
        icon={CircleAlert}
        title="This page could not be shown"
        action={<Button onClick={() => location.reload()}>Try again</Button>}
      >
        {problem ? (
          `${problem.message} ${problem.fix}`
        ) : (
          <>
            Your caches carry on. If it happens again, run <code>cachedeck doctor</code> and read the server's log.
          </>
        )}
      </Empty>
    </div>
  );
}
