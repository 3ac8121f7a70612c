import { generateOpenApiDocument, type OpenAPIObject } from "trpc-to-openapi";
import { z } from "zod";
import manifest from "../../../../package.json" with { type: "json" };
import type { AppRouter } from "../root.ts";
import { listOperations } from "./operations.ts";
import { REST_PREFIX } from "./rest.ts";

const failure = z.object({
  code: z.string(),
  message: z.string(),
  fields: z
    .array(z.object({ field: z.string(), message: z.string() }))
    .optional()
    .describe("On a 400: what is wrong with each field."),
  problem: z
    .object({ code: z.string(), message: z.string(), fix: z.string() })
    .optional()
    .describe("The cause, and how to mend it."),
  reasons: z
    .array(z.object({ code: z.string(), message: z.string() }))
    .optional()
    .describe("Why a cache was refused."),
});

const FAILED = {
  description: "The call failed.",
  content: { "application/json": { schema: { $ref: "#/components/schemas/Failure" } } },
};

/** Each operation names the role that it needs in `x-role`. */
export function describeApi(router: AppRouter, baseUrl: string): OpenAPIObject {
  const document = generateOpenApiDocument(router, {
    title: "Cachedeck",
    version: manifest.version,
    openApiVersion: "3.1.0",
    baseUrl: `${baseUrl}${REST_PREFIX}`,
    docsUrl: `${baseUrl}/reference`,
  });
  for (const { path, method, role } of listOperations(router)) {
    const operation = document.paths?.[path]?.[method.toLowerCase() as "get"];
    if (!operation) continue;
    // The generator lists error bodies of its own handler, which is not the one in use.
    Object.assign(operation, { "x-role": role, responses: { 200: operation.responses?.[200], default: FAILED } });
  }
  const schemas = Object.entries(document.components?.schemas ?? {}).filter(([name]) => !name.startsWith("error."));
  const Failure = z.toJSONSchema(failure, { io: "input" });
  return {
    ...document,
    components: { ...document.components, schemas: Object.fromEntries([...schemas, ["Failure", Failure]]) },
  };
}
