import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type YAMLError } from "yaml";
import { ProblemError } from "../fleet/node.ts";
import { type Manifest, manifest, plainKey } from "./format.ts";

const MISTAKES_SHOWN = 20;
/** The YAML library's time grows with the square of each of these. */
const MAX_KEYS = 100;
const MAX_ALIASES = 1000;
const TOO_DEEP = "The file is nested too deeply.";

/** Where something is in the file, as keys and list positions. */
export type Place = readonly PropertyKey[];

export interface Mistake {
  line: number;
  message: string;
}

export interface ParsedManifest {
  manifest: Manifest;
  /** The line of `place`, or of the nearest thing around it that the file has. */
  lineOf(place: Place): number;
}

export function refuseManifest(mistakes: readonly Mistake[]): ProblemError {
  const lines = mistakes.toSorted((a, b) => a.line - b.line).map(({ line, message }) => `Line ${line}: ${message}\n`);
  const more = lines.length > MISTAKES_SHOWN ? `And ${lines.length - MISTAKES_SHOWN} more.\n` : "";
  const message = (lines.slice(0, MISTAKES_SHOWN).join("") + more).trimEnd();
  return new ProblemError({ code: "bad-manifest", message, fix: "Nothing was changed." });
}

function wordSyntaxError({ code, message }: YAMLError): string {
  if (code === "MULTIPLE_DOCS") return "A second document starts here. Put everything in one.";
  if (code === "RESOURCE_EXHAUSTION") return TOO_DEEP;
  if (code === "MULTILINE_IMPLICIT_KEY") return `Expected "key: value", with an ordinary space after the colon.`;
  const quoting = ["BLOCK_AS_IMPLICIT_KEY", "BAD_SCALAR_START"].includes(code);
  return `${message}.${quoting ? " Check the indentation, and put quotes around SQL that has a colon." : ""}`;
}

/** The offset and cause of the first repeated key, or of the first key or alias too many. */
function findExcess(document: Document): { offset: number; message: string } | null {
  let excess: ReturnType<typeof findExcess> = null;
  let aliases = 0;
  function stopAt(node: unknown, message: string): symbol {
    excess = { offset: offsetOf(node), message };
    return visit.BREAK;
  }
  visit(document, {
    Alias: (_, alias) =>
      ++aliases > MAX_ALIASES ? stopAt(alias, `A file may have at most ${MAX_ALIASES} aliases.`) : undefined,
    Map(_, { items }): symbol | undefined {
      if (items.length > MAX_KEYS) return stopAt(items[MAX_KEYS]?.key, `This is more than ${MAX_KEYS} settings.`);
      const keys = items.map(({ key }) => (isScalar(key) ? key.value : key));
      const repeated = items.find((_, index) => keys.indexOf(keys[index]) < index);
      return repeated && stopAt(repeated.key, "This key is given twice.");
    },
  });
  return excess;
}

function offsetOf(node: unknown): number {
  return (isNode(node) && node.range?.[0]) || 0;
}

/** Throws a `ProblemError` with the line and cause of each mistake. */
export function parseManifest(source: string): ParsedManifest {
  try {
    return readManifest(source);
  } catch (error) {
    // The YAML library recurses, and catches only some of its own overflows.
    throw error instanceof RangeError ? refuseManifest([{ line: 1, message: TOO_DEEP }]) : error;
  }
}

function readManifest(source: string): ParsedManifest {
  const text = source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    schema: "failsafe",
    lineCounter,
    prettyErrors: false,
    uniqueKeys: false,
    logLevel: "error",
  });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line || 1;

  const fence = text.search(/^```/m);
  if (fence >= 0)
    throw refuseManifest([{ line: lineAt(fence), message: "Take out the lines of ```, which are Markdown." }]);
  const undecodable = text.search(/[\0\uFFFD]/);
  if (undecodable >= 0) {
    throw refuseManifest([{ line: lineAt(undecodable), message: "This is not UTF-8. Save the file as UTF-8." }]);
  }
  // Later syntax errors are mostly echoes of the first.
  const [error] = [...document.errors, ...document.warnings];
  if (error) throw refuseManifest([{ line: lineAt(error.pos[0]), message: wordSyntaxError(error) }]);
  if (document.contents === null) throw refuseManifest([{ line: 1, message: "The file is empty." }]);

  const excess = findExcess(document);
  if (excess) throw refuseManifest([{ line: lineAt(excess.offset), message: excess.message }]);

  function lineOf(place: Place): number {
    let node: unknown = document.contents;
    let marker = node;
    for (const step of place) {
      const pair = isMap(node)
        ? node.items.findLast(({ key }) => isScalar(key) && sameKey(key.value, step))
        : undefined;
      node = isSeq(node) ? node.items[Number(step)] : pair?.value;
      marker = pair?.key ?? node ?? marker;
    }
    return lineAt(offsetOf(marker));
  }

  let plain: unknown;
  try {
    plain = document.toJS();
  } catch (cause) {
    throw refuseManifest([
      { line: lineAt(Math.max(0, text.search(/(?<=[:-] )\*\w/))), message: `${(cause as Error).message}.` },
    ]);
  }
  const result = manifest.safeParse(plain);
  if (result.success) return { manifest: result.data, lineOf };
  throw refuseManifest(
    result.error.issues.map(({ path, message }) => {
      const key = path.findLast((step) => typeof step === "string");
      return { line: lineOf(path), message: key === undefined ? message : `${key}: ${message}` };
    }),
  );
}

function sameKey(a: unknown, b: unknown): boolean {
  return plainKey(String(a)) === plainKey(String(b));
}
