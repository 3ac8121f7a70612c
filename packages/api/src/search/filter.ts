/** A case-blind Prisma filter for a part of a text. Prisma leaves LIKE's wildcards unescaped. */
export function containing(text: string): { contains: string; mode: "insensitive" } {
  return { contains: text.replace(/[\\%_]/g, "\\$&").replaceAll("\0", " "), mode: "insensitive" };
}
