"use client";
import type { QueryInfo } from "@cachedeck/api/queries/describe";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Time } from "#time/time.tsx";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { DialogSubmit } from "#ui/dialog.tsx";
import { Checkbox, Field, Input } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { Segmented } from "#ui/segmented.tsx";
import { Loaded, Skeleton } from "#ui/states.tsx";
import { toggled } from "#ui/toggled.ts";
import { useSetCache } from "./changes.ts";
import { useCacheControls } from "./controls.ts";
import { type CacheOption, type Draft, draftOf, requestOf } from "./settings-draft.ts";
import { StatementPreview } from "./statements.tsx";
import { durationError } from "./ttl.tsx";
import { AcceptReasons, VerdictLabel } from "./verdict.tsx";

interface SettingsFormProps {
  query: QueryInfo;
  onDone: () => void;
}

export function optionName({ product, kind }: CacheOption): string {
  return `${product}, ${kind === "deep" ? "kept current" : "with a TTL"}`;
}

function Group({ label, hint, children }: { label: string; hint?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="float-left font-medium">{label}</legend>
      {children}
      {hint && <p className="text-xs text-faint">{hint}</p>}
    </fieldset>
  );
}

function Choices(props: { all: string[]; chosen: string[]; onChange: (chosen: string[]) => void }): ReactNode {
  return (
    <div className="flex max-h-32 flex-wrap gap-x-5 gap-y-1.5 overflow-y-auto p-0.5">
      {props.all.map((name) => (
        <Checkbox
          key={name}
          label={name}
          checked={props.chosen.includes(name)}
          onChange={(checked) => props.onChange(toggled(props.chosen, name, checked))}
        />
      ))}
    </div>
  );
}

function EngineChoice(props: {
  query: QueryInfo;
  chosen: CacheOption;
  onChange: (option: CacheOption) => void;
}): ReactNode {
  return (
    <Group label="Engine" hint={props.query.cache ? null : props.query.choice}>
      <div className="card divide-y">
        {props.query.options.map((option) => {
          const note = option.verdict === "unsafe" ? option.reasons[0]?.message : option.drawback;
          return (
            <label
              key={optionName(option)}
              className="flex cursor-pointer gap-2.5 px-3 py-2 has-disabled:cursor-default"
            >
              <input
                type="radio"
                name="engine"
                className="my-0.75 size-3.5 shrink-0 accent-accent-solid"
                checked={option === props.chosen}
                disabled={option.verdict === "unsafe"}
                onChange={() => props.onChange(option)}
              />
              <span className="min-w-0 flex-1">
                {optionName(option)}
                {note && <span className="block text-xs text-faint">{note}</span>}
              </span>
              <span className="flex h-5">
                <VerdictLabel verdict={option.verdict} />
              </span>
            </label>
          );
        })}
      </div>
    </Group>
  );
}

const NODE_CHOICES = [
  { value: "all", label: "Every node" },
  { value: "some", label: "Only some" },
] as const;

function Fields(
  props: SettingsFormProps & { first: CacheOption; nodes: Outputs["fleet"]["nodes"]["items"] },
): ReactNode {
  const { query, first, nodes, onDone } = props;
  const { cache } = query;
  const [draft, setDraft] = useState(() => draftOf(query, first, nodes));
  const edit = (changes: Partial<Draft>): void => setDraft({ ...draft, ...changes });
  const set = useSetCache(cache ? "changed" : "created", onDone);

  const { option } = draft;
  const candidates = nodes.filter(({ engine }) => engine === option.engine);
  const traits = candidates.find(({ profile }) => profile?.traits)?.profile?.traits ?? null;
  const request = requestOf(query.id, draft, draftOf(query, option, nodes), traits);
  const [ttlError, refreshError, expiryError] = [request.ttl, request.refresh, request.expiresIn].map((text) =>
    typeof text === "string" ? durationError(text) : null,
  );
  // A named account can have risks of its own, which only the server's refusal tells.
  const known = [...option.reasons, ...(set.error?.shape?.reasons ?? [])].filter(
    ({ verdict }) => verdict === "caution",
  );
  const reasons = [...new Map(known.map((reason) => [reason.code, reason])).values()];
  const valid =
    !ttlError && !refreshError && !expiryError && draft.nodes?.length !== 0 && request.accounts?.length !== 0;
  const ready = valid && reasons.every(({ code }) => draft.accepted.includes(code));
  const expiries = [
    ...(cache?.expiresAt ? [{ value: "keep", label: <Time at={cache.expiresAt} /> } as const] : []),
    { value: "never", label: "Never" } as const,
    { value: "after", label: "After" } as const,
  ];

  function chooseOption(next: CacheOption): void {
    const { ttl, expiry, expiresIn } = draft;
    setDraft({ ...draftOf(query, next, nodes), ttl, expiry, expiresIn });
  }

  return (
    <Form onSubmit={() => set.mutate(request)}>
      <EngineChoice query={query} chosen={option} onChange={chooseOption} />
      <div className="grid items-start gap-4 sm:grid-cols-2">
        {option.kind === "ttl" && (
          <Field label="TTL" hint="How old an answer may be." error={ttlError}>
            <Input value={draft.ttl} onChange={(event) => edit({ ttl: event.target.value })} />
          </Field>
        )}
        {option.kind === "ttl" && traits?.refreshes && (
          <Field
            label="Refresh"
            hint="The age at which an entry is fetched again in the background."
            error={refreshError}
          >
            <Input
              value={draft.refresh}
              placeholder="Half the TTL"
              onChange={(event) => edit({ refresh: event.target.value })}
            />
          </Field>
        )}
        <Group
          label="Expires"
          hint={expiryError ? <span className="text-danger">{expiryError}</span> : "An expired cache removes itself."}
        >
          <div className="flex gap-2">
            <Segmented<Draft["expiry"]>
              label="Expires"
              options={expiries}
              value={draft.expiry}
              onChange={(expiry) => edit({ expiry })}
            />
            {draft.expiry === "after" && (
              <Input
                aria-label="Expires after"
                aria-invalid={Boolean(expiryError)}
                value={draft.expiresIn}
                onChange={(event) => edit({ expiresIn: event.target.value })}
              />
            )}
          </div>
        </Group>
        <Group
          label="Nodes"
          hint={
            draft.nodes
              ? "Choose at least one, as a canary or a shard. Widen it later."
              : "Nodes added later get it too."
          }
        >
          <Segmented
            label="Nodes"
            options={NODE_CHOICES}
            value={draft.nodes ? "some" : "all"}
            onChange={(choice) =>
              edit({ nodes: choice === "all" ? null : candidates.slice(0, 1).map(({ name }) => name) })
            }
          />
          {draft.nodes && (
            <Choices
              all={candidates.map(({ name }) => name)}
              chosen={draft.nodes}
              onChange={(chosen) => edit({ nodes: chosen })}
            />
          )}
        </Group>
        {traits?.sharesAcrossAccounts ? (
          <Group label="Accounts">
            <p className="text-muted">{option.product} shares a cache among all accounts.</p>
          </Group>
        ) : (
          <Group label="Accounts" hint="Each account gets entries of its own.">
            <Choices all={query.accounts} chosen={draft.accounts} onChange={(accounts) => edit({ accounts })} />
          </Group>
        )}
      </div>
      <AcceptReasons reasons={reasons} accepted={draft.accepted} onChange={(accepted) => edit({ accepted })} />
      <StatementPreview request={{ ...request, accept: [...draft.accepted, ...reasons.map(({ code }) => code)] }} />
      {traits?.retires && option.kind === "ttl" && (
        <p className="text-xs text-faint">
          On {option.product}, changing, pausing or removing this cache can fail the calls that are under way at that
          moment.
        </p>
      )}
      <DialogSubmit call={set} disabled={!ready}>
        {cache ? "Save changes" : "Create cache"}
      </DialogSubmit>
    </Form>
  );
}

export function SettingsForm({ query, onDone }: SettingsFormProps): ReactNode {
  const { cluster } = useCacheControls();
  const nodes = useQuery(useTRPC().fleet.nodes.queryOptions({ name: cluster.name }));
  const { options, cache } = query;
  const first = options.find(({ engine, kind }) => engine === cache?.engine && kind === cache.kind) ?? options[0];
  if (!first) return <p className="text-muted">No proxy of this cluster sees this query any more.</p>;
  return (
    <Loaded query={nodes} skeleton={<Skeleton className="h-72" />}>
      {({ items }) => <Fields query={query} first={first} nodes={items} onDone={onDone} />}
    </Loaded>
  );
}
