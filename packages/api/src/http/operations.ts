import type { Role } from "@cachedeck/core/access/role";
import type { AnyTRPCProcedure, AnyTRPCRouter } from "@trpc/server";
import { z } from "zod";
import type { Meta } from "../trpc.ts";

/** A procedure as REST sees it. */
export interface Operation {
  /** Its dotted name in the router. */
  name: string;
  type: "query" | "mutation" | "subscription";
  method: string;
  path: string;
  role: Role;
  fields: Record<string, z.core.JSONSchema.JSONSchema>;
}

export function listOperations(router: AnyTRPCRouter): Operation[] {
  return Object.entries<AnyTRPCProcedure>(router._def.procedures).flatMap(([name, { _def }]) => {
    const { openapi, role = "admin" } = _def.meta as Meta;
    if (!openapi) return [];
    const schemas = (_def.inputs as z.ZodType[]).map((input) =>
      z.toJSONSchema(input, { io: "input", unrepresentable: "any" }),
    );
    const fields = Object.assign({}, ...schemas.map((schema) => schema.properties));
    return [{ name, type: _def.type, method: openapi.method, path: openapi.path, role, fields }];
  });
}
