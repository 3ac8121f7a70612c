"use client";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Bookmark, ChevronDown } from "lucide-react";
import { useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { useHref } from "#shell/cluster.tsx";
import { useCan } from "#shell/me.ts";
import { Time } from "#time/time.tsx";
import { useTimeZone } from "#time/zone.tsx";
import { trpcClient, useTRPC } from "#trpc/client.tsx";
import type { Inputs } from "#trpc/query-client.ts";
import { Button, ButtonLink } from "#ui/button.tsx";
import { confirm } from "#ui/confirm.tsx";
import { Dialog, DialogSubmit } from "#ui/dialog.tsx";
import { Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { Menu, MenuItem } from "#ui/menu.tsx";
import { Section } from "#ui/page.tsx";
import { Loaded } from "#ui/states.tsx";
import { toast } from "#ui/toast.tsx";
import { ComparedCharts } from "./charts.tsx";
import { compareParams } from "./params.ts";
import { ComparisonCsvButton, Report } from "./report.tsx";

export function SavedMenu({ name }: { name: string }): ReactNode {
  const href = useHref();
  const { data, error } = useQuery(useTRPC().history.savedComparisons.queryOptions({ name }));
  const trigger = (
    <Button>
      <Bookmark className="text-faint" />
      Saved comparisons
      <ChevronDown className="text-faint" />
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      {data?.items.map(({ id, name, createdAt }) => (
        <MenuItem key={id} href={href("/compare", { saved: String(id) })} hint={<Time at={createdAt} />}>
          <span className="truncate">{name}</span>
        </MenuItem>
      ))}
      {!data?.items.length && (
        <MenuItem disabled>{error?.message ?? (data ? "None has been saved yet" : "Loading…")}</MenuItem>
      )}
    </Menu>
  );
}

export function SaveButton({ input }: { input: Inputs["history"]["compare"] }): ReactNode {
  const { timeZone } = useTimeZone();
  const [, setParams] = useQueryStates(compareParams, { history: "push" });
  const save = useMutation(
    useTRPC().history.saveComparison.mutationOptions({
      meta: { inline: true },
      onSuccess({ id }) {
        toast({ title: "Comparison saved" });
        setParams({ saved: id });
      },
    }),
  );
  return (
    useCan("operator") && (
      <Dialog
        title="Save this comparison"
        description="Its figures and charts are kept as they are now, however old they get."
        trigger={<Button>Save…</Button>}
      >
        <Form onSubmit={(text) => save.mutate({ ...input, title: text("title"), timeZone })}>
          <Field label="Name">
            <Input name="title" required placeholder="Before and after the index change" />
          </Field>
          <DialogSubmit call={save}>Save comparison</DialogSubmit>
        </Form>
      </Dialog>
    )
  );
}

function DeleteButton({ id, name }: { id: number; name: string }): ReactNode {
  const [, setParams] = useQueryStates(compareParams);
  const remove = (): void =>
    confirm({
      title: `Delete ${name}?`,
      description: "It cannot be made again once its periods have left the history.",
      action: "Delete comparison",
      run: () => trpcClient.history.removeComparison.mutate({ id }).then(() => setParams({ saved: null })),
      done: "Comparison deleted",
    });
  return useCan("operator") && <Button onClick={remove}>Delete…</Button>;
}

export function SavedView({ id }: { id: number }): ReactNode {
  const saved = useQuery(
    useTRPC().history.savedComparison.queryOptions({ id }, { staleTime: Infinity, meta: { live: false } }),
  );
  const fresh = <ButtonLink href={useHref()("/compare")}>New comparison</ButtonLink>;
  return (
    <>
      <Loaded query={saved}>
        {({ name, createdBy, createdAt, comparison, series }) => (
          <Section
            title={name}
            description={
              <>
                Saved by {createdBy} <Time at={createdAt} />.
              </>
            }
            actions={
              <>
                <ComparisonCsvButton comparison={comparison} />
                <DeleteButton id={id} name={name} />
                {fresh}
              </>
            }
          >
            <div className="flex flex-col gap-6">
              <Report comparison={comparison} charts={<ComparedCharts comparison={comparison} series={series} />} />
            </div>
          </Section>
        )}
      </Loaded>
      {saved.error && <p>{fresh}</p>}
    </>
  );
}
