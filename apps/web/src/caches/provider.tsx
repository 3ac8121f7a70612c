"use client";
import { type ReactNode, useMemo, useState } from "react";
import type { Cluster } from "#shell/cluster.tsx";
import { useCan } from "#shell/me.ts";
import { Dialog } from "#ui/dialog.tsx";
import { highlight } from "#ui/sql.tsx";
import { CautionForm } from "./caution-form.tsx";
import { CacheControlsContext, type CacheDialog } from "./controls.ts";
import { CustomTtlForm } from "./create-button.tsx";
import { FlushForm } from "./flush-form.tsx";
import { PausedBanner } from "./pause-switch.tsx";
import { SettingsForm } from "./settings-form.tsx";
import { SentStatements } from "./statements.tsx";

function contentOf(dialog: CacheDialog, close: () => void): { title: string; wide: boolean; body: ReactNode } {
  const props = { query: dialog.query, onDone: close };
  switch (dialog.kind) {
    case "caution":
      return { title: "Cache with caution", wide: true, body: <CautionForm {...props} ttl={dialog.ttl} /> };
    case "custom-ttl":
      return { title: "Cache with a custom TTL", wide: false, body: <CustomTtlForm {...props} /> };
    case "settings":
      return {
        title: dialog.query.cache ? "Cache settings" : "New cache",
        wide: true,
        body: <SettingsForm {...props} />,
      };
    case "statements":
      return { title: "Statements sent", wide: true, body: <SentStatements queryId={dialog.query.id} /> };
    case "flush":
      return { title: "Flush cache", wide: false, body: <FlushForm {...props} /> };
  }
}

/** Holds a screen's cache dialogs, which must outlive the row that opened them: rows scroll away and change state. */
export function CacheControlsProvider({ cluster, children }: { cluster: Cluster; children: ReactNode }): ReactNode {
  const [dialog, open] = useState<CacheDialog | null>(null);
  const enabled = useCan("operator") && !cluster.observeOnly;
  const controls = useMemo(() => ({ cluster, enabled, open }), [cluster, enabled]);
  const close = (): void => open((shown) => (shown === dialog ? null : shown));
  const content = dialog && contentOf(dialog, close);
  return (
    <CacheControlsContext value={controls}>
      <PausedBanner />
      {children}
      {content && (
        <Dialog key={dialog.kind} title={content.title} wide={content.wide} onClose={close}>
          <p className="rounded-lg border bg-subtle px-3 py-2">
            <code className="line-clamp-3 text-xs/5 wrap-anywhere">{highlight(dialog.query.text)}</code>
          </p>
          {content.body}
        </Dialog>
      )}
    </CacheControlsContext>
  );
}
