import { type AnyTRPCRouter, callTRPCProcedure, TRPCError } from "@trpc/server";
import type { z } from "zod";
import { badInput } from "../errors.ts";
import type { Context } from "../trpc.ts";
import { listOperations, type Operation } from "./operations.ts";

export const REST_PREFIX = "/api/v1";

type Schema = z.core.JSONSchema.JSONSchema;

/**
 * Serves each procedure at its `openapi` path. trpc-to-openapi's own handler switches coercion on in the input
 * schemas, for good and for bodies too, after which "false" is true and null is 0.
 */
export function createRestHandler(router: AnyTRPCRouter): (request: Request, ctx: Context) => Promise<Response> {
  const routes = listOperations(router)
    .map((operation) => ({
      operation,
      pattern: new RegExp(`^${REST_PREFIX}${operation.path.replace(/{(\w+)}/g, "(?<$1>[^/]+)")}$`),
    }))
    // A fixed segment wins over a parameter.
    .sort((a, b) => a.operation.path.split("{").length - b.operation.path.split("{").length);

  return async (request, ctx) => {
    const url = new URL(request.url);
    const matches = routes.filter(({ pattern }) => pattern.test(url.pathname));
    const route = matches.find(({ operation }) => operation.method === request.method);
    if (!route) {
      const methods = matches.map(({ operation }) => operation.method).join(", ");
      throw methods
        ? new TRPCError({ code: "METHOD_NOT_SUPPORTED", message: `This path takes ${methods}.` })
        : new TRPCError({ code: "NOT_FOUND", message: `No such operation. ${REST_PREFIX}/openapi.json lists them.` });
    }
    const { operation, pattern } = route;
    const getRawInput = async (): Promise<object> => {
      const input = await readBody(request, operation);
      const segments = pattern.exec(url.pathname)?.groups ?? {};
      for (const [name, schema] of Object.entries(operation.fields)) {
        const segment = segments[name];
        const texts = segment === undefined ? url.searchParams.getAll(name) : [decodeSegment(segment)];
        if (texts.length > 0) input[name] = fromTexts(texts, schema);
      }
      return input;
    };
    const { name: path, type } = operation;
    const output = await callTRPCProcedure({
      router,
      path,
      type,
      ctx,
      getRawInput,
      signal: request.signal,
      batchIndex: 0,
    });
    return Response.json(output === undefined ? {} : output);
  };
}

async function readBody(request: Request, { fields }: Operation): Promise<Record<string, unknown>> {
  const text = await request.text();
  let body: unknown;
  try {
    body = JSON.parse(text || "{}");
  } catch {
    throw badInput("The body is not valid JSON.");
  }
  if (typeof body !== "object" || body === null || Array.isArray(body))
    throw badInput("The body must be a JSON object.");
  // Ignoring a misspelt field would quietly apply its default.
  const unknown = Object.keys(body).find((name) => !Object.hasOwn(fields, name));
  if (unknown !== undefined) {
    throw badInput(
      `${JSON.stringify(unknown.slice(0, 64))} is not a field here. The fields are ${Object.keys(fields).join(", ")}.`,
    );
  }
  return { ...body };
}

function decodeSegment(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    throw badInput("The path is not properly percent-encoded.");
  }
}

/** Text that does not spell the expected type stays text, for the schema to refuse. */
function fromTexts(texts: string[], schema: Schema): unknown {
  const [text = ""] = texts;
  const options = schema.anyOf ?? [schema];
  const takes = (...types: string[]): Schema | undefined =>
    options.find(({ type }) => [type].flat().some((name) => name && types.includes(name)));
  const list = takes("array");
  if (list) return texts.map((item) => fromTexts([item], list.items as Schema));
  if (takes("integer", "number") && /^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  if (takes("boolean") && (text === "true" || text === "false")) return text === "true";
  return text;
}
