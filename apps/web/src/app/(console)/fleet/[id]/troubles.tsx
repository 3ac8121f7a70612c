"use client";
import type { ReactNode } from "react";
import { trpcClient } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { CodeBlock } from "#ui/code.tsx";
import { confirm } from "#ui/confirm.tsx";
import { Problem } from "#ui/problem.tsx";
import type { NodeInfo } from "../health.tsx";

export function Troubles({ node, writable }: { node: NodeInfo; writable: boolean }): ReactNode {
  const { problem, profile, blocked } = node;
  const stopped = profile?.replication?.state === "stopped" && profile.replication;
  return (
    <>
      {problem && <Problem problem={problem} />}
      {profile?.hazard && <Problem problem={profile.hazard} />}
      {stopped && (
        <Problem
          problem={{ message: "Replication has stopped, so deep caches serve old data.", fix: stopped.detail }}
        />
      )}
      {blocked && (
        <Problem
          tone="warn"
          problem={blocked}
          action={writable && blocked.edits.length > 0 && <Override node={node} edits={blocked.edits} />}
        >
          {blocked.edits.length > 0 && <CodeBlock className="mt-2" label="the edits" code={blocked.edits.join("\n")} />}
        </Problem>
      )}
    </>
  );
}

function Override({ node, edits }: { node: NodeInfo; edits: string[] }): ReactNode {
  // The edits are fixed when the dialog opens: one that arrives later has not been seen, and must still block.
  const override = (): void =>
    confirm({
      title: "Publish someone else's edits?",
      description: `${node.name} loads and saves all its rules at once. Applying the waiting changes also makes these take effect, finished or not.`,
      evidence: <CodeBlock label="the edits" code={edits.join("\n")} />,
      action: "Publish and apply",
      run: () => trpcClient.fleet.override.mutate({ id: node.id, edits }),
    });
  return (
    <Button size="sm" onClick={override}>
      Override
    </Button>
  );
}
