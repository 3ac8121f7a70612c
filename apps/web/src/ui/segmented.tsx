"use client";
import { Radio } from "@base-ui/react/radio";
import { RadioGroup } from "@base-ui/react/radio-group";
import type { ReactNode } from "react";
import type { ChoiceProps } from "./choice.ts";

/** One choice among a few, all in view: a filter, or a view within a page. */
export function Segmented<Value extends string>(props: ChoiceProps<Value> & { label: string }): ReactNode {
  return (
    <RadioGroup
      aria-label={props.label}
      value={props.value}
      onValueChange={(next: Value) => props.onChange(next)}
      className="inline-flex h-8 w-fit max-w-full shrink-0 overflow-x-auto rounded-md bg-hover p-0.5"
    >
      {props.options.map((option) => (
        <Radio.Root
          key={option.value}
          value={option.value}
          className="flex cursor-pointer items-center gap-1.5 rounded-[5px] px-2.5 font-medium whitespace-nowrap text-muted -outline-offset-1 select-none hover:text-ink data-checked:bg-surface data-checked:text-ink data-checked:shadow-control"
        >
          {option.label}
        </Radio.Root>
      ))}
    </RadioGroup>
  );
}
