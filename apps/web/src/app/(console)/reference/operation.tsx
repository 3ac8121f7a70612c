"use client";
import type { Role } from "@cachedeck/core/access/role";
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Badge } from "#ui/badge.tsx";
import { CodeBlock } from "#ui/code.tsx";
import { outline, placeholder, type Schema } from "./schema.ts";

interface JsonBody {
  content?: { "application/json": { schema: Schema } };
}

interface Parameter {
  name: string;
  in: string;
  required?: boolean;
  schema: Schema;
}

/** An OpenAPI operation, with its place in the document. */
export interface Operation {
  method: string;
  path: string;
  operationId: string;
  summary: string;
  description?: string;
  tags: string[];
  "x-role": Role;
  parameters?: Parameter[];
  requestBody?: JsonBody;
  responses: { 200: JsonBody };
}

export function curl(method: string, url: string, body?: unknown): string {
  const lines = [
    `curl ${method === "GET" ? "" : `-X ${method} `}"${url}"`,
    '-H "Authorization: Bearer $CACHEDECK_TOKEN"',
  ];
  if (body) lines.push(`--json '${JSON.stringify(body)}'`);
  return lines.join(" \\\n  ");
}

export function OperationRow({ operation, apiUrl }: { operation: Operation; apiUrl: string }): ReactNode {
  const [open, setOpen] = useState(false);
  const { method, path, summary, "x-role": role } = operation;
  return (
    <li>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="flex min-h-9 w-full items-center gap-3 px-4 py-1.5 text-left -outline-offset-2 hover:bg-subtle"
      >
        <code className={clsx("w-12 shrink-0 text-xs font-medium", method === "GET" ? "text-faint" : "text-accent")}>
          {method}
        </code>
        <span className="grid min-w-0 flex-1 items-center gap-x-3 md:grid-cols-[5fr_6fr]">
          <code className="truncate text-xs">{path}</code>
          <span className="truncate text-muted">{summary}</span>
        </span>
        <span className="w-14 shrink-0 text-right text-xs text-faint capitalize max-sm:hidden">{role}</span>
        <ChevronRight className={clsx("text-faint transition-transform", open && "rotate-90")} />
      </button>
      {open && <Details operation={operation} apiUrl={apiUrl} />}
    </li>
  );
}

function Details({ operation, apiUrl }: { operation: Operation; apiUrl: string }): ReactNode {
  const { method, path, summary, description, parameters = [], requestBody, responses } = operation;
  const body = requestBody?.content?.["application/json"].schema;
  const reply = responses[200].content?.["application/json"].schema;
  const bodyFields = Object.entries(body?.properties ?? {}).map(
    ([name, schema]): Parameter => ({ name, schema, in: "body", required: body?.required?.includes(name) }),
  );
  const query = parameters
    .filter((field) => field.in === "query" && field.required)
    .map(({ name, schema }) => `${name}=${placeholder(schema, name)}`);
  const url = `${apiUrl}${path.replace(/{(\w+)}/g, (_, name) => name.toUpperCase())}${query.length > 0 ? `?${query.join("&")}` : ""}`;
  const replyText = reply && outline(reply);
  return (
    <div className="flex flex-col gap-3 border-t px-4 py-4">
      <p>
        {summary}. {description} <span className="text-muted">Needs the {operation["x-role"]} role.</span>
      </p>
      <dl className="divide-y border-y empty:hidden">
        {[...parameters, ...bodyFields].map((field) => (
          <ParameterRow key={field.name} {...field} />
        ))}
      </dl>
      <h3 className="-mb-1.5 text-xs text-faint">Request</h3>
      <CodeBlock label="command" code={curl(method, url, body && placeholder(body, ""))} />
      <h3 className="-mb-1.5 text-xs text-faint">Reply</h3>
      <CodeBlock label="reply type" code={replyText && replyText !== "any" ? replyText : "{}"} />
    </div>
  );
}

function ParameterRow({ name, in: place, required, schema }: Parameter): ReactNode {
  return (
    <div className="grid gap-x-4 py-2 sm:grid-cols-[14rem_1fr]">
      <dt className="flex h-5 items-center gap-2 text-xs">
        <code className="font-medium">{name}</code>
        <span className="text-faint">{place}</span>
        {required && <Badge>required</Badge>}
      </dt>
      <dd className="min-w-0">
        <code className="text-xs whitespace-pre-wrap text-muted">
          {outline(schema)}
          {schema.default !== undefined && ` = ${JSON.stringify(schema.default)}`}
        </code>
        {schema.description && <p className="text-muted">{schema.description}</p>}
      </dd>
    </div>
  );
}
