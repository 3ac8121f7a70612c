"use client";
import clsx from "clsx";
import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "./button.tsx";
import { toast } from "./toast.tsx";

export function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const [copied, setCopied] = useState(false);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), 1500);
    } catch {
      toast({ failed: true, title: "The browser did not allow copying", description: "Select the text and copy it." });
    }
  }

  return (
    <Button variant="ghost" size="sm" icon aria-label={copied ? "Copied" : label} onClick={copy}>
      {copied ? <Check className="text-good" /> : <Copy />}
    </Button>
  );
}

interface CodeBlockProps {
  /** What is copied, and shown unless there are children. */
  code: string;
  /** Completes "Copy …". */
  label: string;
  className?: string;
  children?: ReactNode;
}

export function CodeBlock({ code, label, className, children }: CodeBlockProps): ReactNode {
  return (
    <div className={clsx("relative min-w-0 rounded-lg border bg-subtle", className)}>
      <pre
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        tabIndex={0}
        className="max-h-96 overflow-y-auto rounded-lg py-2.5 pr-10 pl-3 text-xs/5 wrap-anywhere whitespace-pre-wrap"
      >
        {children ?? code}
      </pre>
      <div className="absolute top-2 right-2 flex">
        <CopyButton text={code} label={`Copy ${label}`} />
      </div>
    </div>
  );
}
