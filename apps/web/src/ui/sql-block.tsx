import type { ReactNode } from "react";
import { CodeBlock } from "./code.tsx";
import { highlight } from "./sql.tsx";

/** SQL exactly as given, such as the statements sent to a node. */
export function SqlBlock({ text, label = "SQL" }: { text: string; label?: string }): ReactNode {
  return (
    <CodeBlock code={text} label={label}>
      {highlight(text)}
    </CodeBlock>
  );
}
