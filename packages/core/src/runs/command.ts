const HARMLESS =
  /^(?:run|oltp_[a-z_]+|--(?:threads|num-threads|time|max-time|events|max-requests|rate|report-interval|percentile|tables|table[-_]size)=\d+|--rand-type=[a-z]+|--db-ps-mode=[a-z]+|--skip[-_]trx=(?:on|off))$/;
const MAX_LENGTH = 500;

/**
 * What is kept of a command line. No list of the ways to pass a password is complete, so only the program's name and
 * a few of sysbench's options are.
 */
export function describeCommand([program = "", ...args]: readonly string[]): string {
  const name = /(?:^|\/)([\w.+-]+)$/.exec(/[\s=:]/.test(program) ? "" : program)?.[1] ?? "…";
  const kept = args.map((arg, at) => (HARMLESS.test(arg) && !/^-[^=]*$/.test(args[at - 1] ?? "") ? arg : "…"));
  return [name, ...kept]
    .join(" ")
    .replace(/…(?: …)+/g, "…")
    .slice(0, MAX_LENGTH);
}
