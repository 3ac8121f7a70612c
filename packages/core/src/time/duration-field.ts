import { z } from "zod";
import { EXAMPLES, parseDuration } from "./duration.ts";

/** Takes a duration as typed and gives milliseconds. Apart from its parser, which pages load without zod. */
export const duration = z
  .string({ error: `Write a duration with its unit, ${EXAMPLES}.` })
  .transform((text, context) => {
    try {
      return parseDuration(text);
    } catch (error) {
      context.addIssue({ code: "custom", message: (error as Error).message });
      return z.NEVER;
    }
  });
