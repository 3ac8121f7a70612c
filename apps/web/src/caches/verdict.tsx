"use client";
import type { QueryInfo } from "@cachedeck/api/queries/describe";
import type { Reason, ReasonCode, Verdict } from "@cachedeck/core/safety/verdict";
import clsx from "clsx";
import { Ban, Check, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Checkbox } from "#ui/field.tsx";
import { Popover } from "#ui/popover.tsx";
import { toggled } from "#ui/toggled.ts";

export const VERDICTS: Record<Verdict, { label: string; Icon: LucideIcon; text: string; icon: string }> = {
  safe: { label: "Safe", Icon: Check, text: "text-muted", icon: "text-good" },
  caution: { label: "Caution", Icon: TriangleAlert, text: "text-warn", icon: "text-warn" },
  unsafe: { label: "Unsafe", Icon: Ban, text: "text-faint", icon: "text-faint" },
};

export const NOT_PROXIED = "No proxy of this cluster has seen this query, so there is nowhere to cache it.";

export function VerdictLabel({ verdict }: { verdict: Verdict }): ReactNode {
  const { label, Icon, text, icon } = VERDICTS[verdict];
  return (
    <span className={clsx("inline-flex items-center gap-1.5 whitespace-nowrap", text)}>
      <Icon className={icon} />
      {label}
    </span>
  );
}

export function ReasonList({ reasons }: { reasons: readonly Reason[] }): ReactNode {
  return (
    <ul className="flex flex-col gap-2">
      {reasons.map(({ code, message }) => (
        <li key={code} className="wrap-anywhere">
          <code className="block text-xs/5 font-medium">{code}</code>
          <span className="text-muted">{message}</span>
        </li>
      ))}
    </ul>
  );
}

/** The verdict, with its reasons and the choice of engine one click away. */
export function VerdictButton({ query }: { query: QueryInfo }): ReactNode {
  const [option] = query.options;
  const trigger = (
    <button
      type="button"
      className="-mx-1.5 inline-flex h-6 items-center rounded-md px-1.5 align-middle hover:bg-hover"
    >
      {option ? <VerdictLabel verdict={query.verdict} /> : <span className="text-faint">No proxy</span>}
    </button>
  );
  return (
    <Popover label="Verdict" trigger={trigger} className="flex w-88 flex-col gap-2 p-3">
      {!option && <p>{NOT_PROXIED}</p>}
      {option?.verdict === "safe" && <p>Safe on {option.product}: an answer can be as old as the TTL, and no worse.</p>}
      {option && option.reasons.length > 0 && <ReasonList reasons={option.reasons} />}
      {option?.drawback && <p className="text-warn">{option.drawback}</p>}
      {query.choice && <p className="text-muted">{query.choice}</p>}
    </Popover>
  );
}

interface AcceptReasonsProps {
  reasons: readonly Reason[];
  accepted: readonly ReasonCode[];
  onChange: (accepted: ReasonCode[]) => void;
}

export function AcceptReasons({ reasons, accepted, onChange }: AcceptReasonsProps): ReactNode {
  if (reasons.length === 0) return null;
  return (
    <fieldset className="flex min-w-0 flex-col gap-2.5 rounded-lg border border-warn/25 bg-warn/5 px-3 py-2.5">
      <legend className="float-left flex items-center gap-2 font-medium">
        <TriangleAlert className="text-warn" />
        Accept each risk to go on
      </legend>
      {reasons.map(({ code, message }) => (
        <Checkbox
          key={code}
          checked={accepted.includes(code)}
          onChange={(checked) => onChange(toggled(accepted, code, checked))}
          label={
            <>
              Accept <code className="text-xs font-medium">{code}</code>
              <span className="block text-muted wrap-anywhere">{message}</span>
            </>
          }
        />
      ))}
    </fieldset>
  );
}
