import { Prisma } from "./generated/client.ts";

/** Prisma's input type for JSON columns accepts no interface, having an index signature. */
export function toJson(value: object): Prisma.InputJsonValue {
  return value as Prisma.InputJsonValue;
}

export function toNullableJson(value: object | null | undefined): Prisma.InputJsonValue | typeof Prisma.DbNull {
  return value ? toJson(value) : Prisma.DbNull;
}

/** A Prisma row with its JSON and free-text columns narrowed to what we write into them. */
export type Typed<Row, Columns> = Omit<Row, keyof Columns> & Columns;
