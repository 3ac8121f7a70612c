import type { Failure } from "@cachedeck/api/errors";
import clsx from "clsx";
import { CircleAlert, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

const LOOKS = {
  danger: { Icon: CircleAlert, box: "border-danger/25 bg-danger/5", icon: "text-danger" },
  warn: { Icon: TriangleAlert, box: "border-warn/25 bg-warn/5", icon: "text-warn" },
  neutral: { Icon: Info, box: "bg-subtle", icon: "text-faint" },
};

interface ProblemProps {
  problem: { message: string; fix?: string };
  tone?: keyof typeof LOOKS;
  action?: ReactNode;
  children?: ReactNode;
}

/** A cause and its fix. */
export function Problem({ problem, tone = "danger", action, children }: ProblemProps): ReactNode {
  const { Icon, box, icon } = LOOKS[tone];
  return (
    <div className={clsx("flex items-start gap-2.5 rounded-lg border px-3 py-2.5", box)}>
      <Icon className={clsx("mt-0.75", icon)} />
      <div className="flex min-w-0 flex-1 flex-col gap-0.5 wrap-anywhere">
        <p className="font-medium">{problem.message}</p>
        {problem.fix && <p className="whitespace-pre-line text-muted">{problem.fix}</p>}
        {children}
      </div>
      {action}
    </div>
  );
}

export interface CallError {
  message: string;
  shape?: Failure | null;
}

export function explainError({ message, shape }: CallError): ProblemProps["problem"] {
  // A tRPC error has no shape when no reply came.
  if (shape === undefined && /fetch|network|load failed/i.test(message)) {
    return { message: "Cachedeck did not answer.", fix: "Check that it is running, then try again." };
  }
  return shape?.problem ?? { message };
}

/** Why a call failed, if it did. */
export function CallProblem({ error, action }: { error: CallError | null; action?: ReactNode }): ReactNode {
  return (
    error && (
      <div role="alert">
        <Problem problem={explainError(error)} action={action} />
      </div>
    )
  );
}
