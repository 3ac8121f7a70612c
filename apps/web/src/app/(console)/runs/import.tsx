"use client";
import { RUN_FIGURE_NAMES, RUN_FIGURES, runFigures } from "@cachedeck/core/runs/figures";
import { MAX_FILE_BYTES, readReport } from "@cachedeck/core/runs/parse/output";
import { parseLabels, type ToolReport } from "@cachedeck/core/runs/run";
import { useMutation } from "@tanstack/react-query";
import { FileUp, Plus } from "lucide-react";
import { type ReactNode, useDeferredValue, useMemo, useRef, useState } from "react";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { Dialog, DialogSubmit } from "#ui/dialog.tsx";
import { Field, Input, Textarea } from "#ui/field.tsx";
import { Form } from "#ui/form.tsx";
import { formatOf } from "./figures.ts";

function attempt<Value>(read: () => Value): { value?: Value; error?: string } {
  try {
    return { value: read() };
  } catch (error) {
    return { error: (error as Error).message };
  }
}

function Preview({ report }: { report: ToolReport }): ReactNode {
  const { figures } = runFigures({ report, host: null, observed: null, periodS: null });
  return (
    <section aria-label="Figures found" className="flex flex-col gap-2 rounded-lg border bg-subtle px-3 py-2.5">
      <dl className="grid grid-cols-2 gap-x-4 gap-y-2 sm:grid-cols-4">
        {RUN_FIGURE_NAMES.filter((name) => figures[name] !== null).map((name) => (
          <div key={name}>
            <dt className="truncate text-xs text-faint">{RUN_FIGURES[name].title}</dt>
            <dd className="font-medium">{formatOf(name)(figures[name])}</dd>
          </div>
        ))}
      </dl>
      {report.warnings.map((warning) => (
        <p key={warning} className="text-xs text-muted">
          {warning}
        </p>
      ))}
    </section>
  );
}

function ImportForm({ onSaved }: { onSaved: (id: number) => void }): ReactNode {
  const [text, setText] = useState("");
  const [name, setName] = useState("");
  const [fileError, setFileError] = useState<string>();
  const [labelError, setLabelError] = useState<string>();
  const picker = useRef<HTMLInputElement>(null);
  const settled = useDeferredValue(text);
  const { value: report, error } = useMemo(
    () => attempt(() => (settled.trim() ? readReport(settled) : undefined)),
    [settled],
  );
  const save = useMutation(
    useTRPC().runs.create.mutationOptions({ meta: { inline: true }, onSuccess: ({ id }) => onSaved(id) }),
  );

  async function load(file: File | undefined): Promise<void> {
    if (!file) return;
    if (file.size > MAX_FILE_BYTES)
      return setFileError(`${file.name} is too large. Keep only what sysbench or perf printed.`);
    const { legacyHookDecode } = await import("@exodus/bytes/encoding-browser.js");
    setFileError(undefined);
    setText(legacyHookDecode(await file.arrayBuffer()));
    setName((typed) => typed || file.name.replace(/\.\w+$/, ""));
  }

  function submit(field: (name: string) => string): void {
    const labels = attempt(() =>
      parseLabels(
        field("labels")
          .split(/[\s,]+(?=[^\s,=]+=)/)
          .filter((item) => item.trim()),
      ),
    );
    setLabelError(labels.error);
    if (labels.value) save.mutate({ name, labels: labels.value, report });
  }

  return (
    <Form onSubmit={submit}>
      <Field
        label="Output"
        error={fileError ?? error}
        hint="It is read in your browser, and only the figures are saved."
      >
        <Textarea
          rows={9}
          wrap="off"
          className="font-mono text-xs"
          placeholder="Paste it here, or drop a file"
          value={text}
          onChange={(event) => {
            setFileError(undefined);
            setText(event.target.value);
          }}
          onDrop={(event) => {
            if (event.dataTransfer.files.length === 0) return;
            event.preventDefault();
            void load(event.dataTransfer.files[0]);
          }}
        />
      </Field>
      <input ref={picker} type="file" hidden onChange={(event) => void load(event.target.files?.[0])} />
      <Button size="sm" className="-mt-1 self-start" onClick={() => picker.current?.click()}>
        <FileUp /> Choose a file
      </Button>
      {report && <Preview report={report} />}
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="Name">
          <Input required maxLength={100} value={name} onChange={(event) => setName(event.target.value)} />
        </Field>
        <Field label="Labels" error={labelError}>
          <Input name="labels" placeholder="transport=socket cache=on" />
        </Field>
      </div>
      <DialogSubmit call={save} disabled={!report}>
        Save run
      </DialogSubmit>
    </Form>
  );
}

export function ImportButton({ onSaved }: { onSaved: (id: number) => void }): ReactNode {
  return (
    <Dialog
      wide
      title="Import a run"
      description="From the output of sysbench 0.5 or 1.0, of perf stat, or of both."
      trigger={
        <Button variant="primary">
          <Plus /> Import a run
        </Button>
      }
    >
      {(close) => (
        <ImportForm
          onSaved={(id) => {
            close();
            onSaved(id);
          }}
        />
      )}
    </Dialog>
  );
}
