"use client";
import type { NodeSetting } from "@cachedeck/core/fleet/node";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { choicesOf } from "#ui/choice.ts";
import { Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { Section } from "#ui/page.tsx";
import { Select } from "#ui/select.tsx";
import { toast } from "#ui/toast.tsx";
import type { NodeInfo } from "../health.tsx";

export function Settings({ node, writable }: { node: NodeInfo; writable: boolean }): ReactNode {
  const settings = node.profile?.settings ?? [];
  if (settings.length === 0) return null;
  return (
    <Section title="Cache settings" description="These apply to the whole server, and so to every cache on it.">
      <div className="card divide-y">
        {settings.map((setting) => (
          <SettingRow key={`${setting.name} ${setting.value}`} nodeId={node.id} setting={setting} writable={writable} />
        ))}
      </div>
    </Section>
  );
}

function SettingRow({
  nodeId,
  setting,
  writable,
}: {
  nodeId: number;
  setting: NodeSetting;
  writable: boolean;
}): ReactNode {
  const { name, label, help, input } = setting;
  const [value, setValue] = useState(setting.value);
  const save = useMutation(
    useTRPC().fleet.changeSetting.mutationOptions({ onSuccess: () => toast({ title: `${label} changed` }) }),
  );
  return (
    <Form onSubmit={() => save.mutate({ id: nodeId, setting: name, value })}>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
        <div className="min-w-0 flex-1 basis-56">
          <p className="font-medium">{label}</p>
          <p className="text-xs text-faint">{help}</p>
        </div>
        <div className="flex items-center gap-2">
          {input.type === "choice" ? (
            <Select
              label={label}
              className="w-36"
              disabled={!writable}
              options={choicesOf(input.choices)}
              value={value}
              onChange={setValue}
            />
          ) : (
            <>
              <Input
                required
                type="number"
                aria-label={`${label} in ${input.unit}`}
                className="w-24 text-right"
                min={input.min}
                max={input.max}
                disabled={!writable}
                value={value}
                onChange={(event) => setValue(event.target.value)}
              />
              <span className="w-10 text-muted">{input.unit}</span>
            </>
          )}
          {writable && (
            <Button type="submit" aria-label={`Save ${label}`} busy={save.isPending} disabled={value === setting.value}>
              Save
            </Button>
          )}
        </div>
      </div>
    </Form>
  );
}
