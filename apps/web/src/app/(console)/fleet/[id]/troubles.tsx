"use client";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { CodeBlock } from "#ui/code.tsx";
import { Dialog, DialogActions } from "#ui/dialog.tsx";
import { CallProblem, Problem } from "#ui/problem.tsx";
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
  // Fixed when the dialog opens: an edit that arrives later has not been seen, and must still block.
  const [seen, setSeen] = useState<string[] | null>(null);
  const override = useMutation(
    useTRPC().fleet.override.mutationOptions({ meta: { inline: true }, onSuccess: () => setSeen(null) }),
  );
  return (
    <Dialog
      wide
      title="Publish someone else's edits?"
      description={`${node.name} loads and saves all its rules at once. Applying the waiting changes also makes these take effect, finished or not.`}
      open={seen !== null}
      onOpenChange={(open) => setSeen(open ? edits : null)}
      trigger={<Button size="sm">Override</Button>}
    >
      <CodeBlock label="the edits" code={(seen ?? edits).join("\n")} />
      <CallProblem error={override.error} />
      <DialogActions>
        <Button
          variant="danger"
          busy={override.isPending}
          onClick={() => override.mutate({ id: node.id, edits: seen ?? [] })}
        >
          Publish and apply
        </Button>
      </DialogActions>
    </Dialog>
  );
}
