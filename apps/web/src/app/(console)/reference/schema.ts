export interface Schema {
  type?: string | string[];
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
}

/** A JSON Schema as a TypeScript-like type, with descriptions as comments. */
export function outline(schema: Schema, indent = ""): string {
  const choices =
    schema.anyOf ?? schema.oneOf ?? (Array.isArray(schema.type) && schema.type.map((type) => ({ ...schema, type })));
  if (choices) return choices.map((choice) => outline(choice, indent)).join(" | ");
  if (schema.type === "null") return "null";
  const values = schema.enum ?? ("const" in schema && [schema.const]);
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.items) {
    const item = outline(schema.items, indent);
    return item.includes(" | ") && !schema.items.properties ? `(${item})[]` : `${item}[]`;
  }
  if (schema.properties) {
    const inner = `${indent}  `;
    const lines = Object.entries(schema.properties).map(([name, field]) => {
      const comment = field.description ? `${inner}// ${field.description}\n` : "";
      return `${comment}${inner}${name}${schema.required?.includes(name) ? "" : "?"}: ${outline(field, inner)}\n`;
    });
    return `{\n${lines.join("")}${indent}}`;
  }
  if (typeof schema.additionalProperties === "object")
    return `{ [name]: ${outline(schema.additionalProperties, indent)} }`;
  return String(schema.type ?? "any");
}

/** The least value of that shape, with a field's name standing in for its text. */
export function placeholder(schema: Schema, name: string): unknown {
  const choice = (schema.anyOf ?? schema.oneOf)?.[0];
  if (choice) return placeholder(choice, name);
  if (schema.items) return [placeholder(schema.items, name)];
  if (schema.properties) {
    const needed = Object.entries(schema.properties).filter(([field]) => schema.required?.includes(field));
    return Object.fromEntries(needed.map(([field, inner]) => [field, placeholder(inner, field)]));
  }
  const byType: Record<string, unknown> = { integer: 1, number: 1, boolean: true, object: {} };
  return schema.const ?? schema.enum?.[0] ?? byType[String([schema.type].flat()[0])] ?? name.toUpperCase();
}
