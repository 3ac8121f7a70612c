import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { type CallError, CallProblem } from "./problem.tsx";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** The next step, in words. */
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, action }: EmptyProps): ReactNode {
  return (
    <div className="flex flex-col items-center rounded-lg border border-dashed border-line-strong px-6 py-12 text-center">
      <span className="mb-3 grid size-9 place-items-center rounded-lg border bg-raised text-muted shadow-control">
        <Icon className="size-4" />
      </span>
      <p className="font-medium wrap-anywhere">{title}</p>
      {children && <p className="mt-1 max-w-sm text-balance text-muted">{children}</p>}
      {action && <div className="mt-4 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

/** For a section whose being empty needs no next step. */
export function EmptyLine({ children }: { children: ReactNode }): ReactNode {
  return <p className="card px-4 py-2.5 text-muted">{children}</p>;
}

export function Skeleton({ className }: { className: string }): ReactNode {
  return <span className={clsx("block animate-pulse rounded-md bg-hover", className)} />;
}

const ROW_WIDTHS = ["w-2/5", "w-3/5", "w-1/3", "w-1/2", "w-1/4", "w-5/12"];

export function SkeletonRows(): ReactNode {
  return (
    <div role="status" aria-label="Loading" className="card divide-y">
      {ROW_WIDTHS.map((width) => (
        <div key={width} className="flex h-9 items-center gap-8 px-4">
          <Skeleton className={clsx("mr-auto h-2.5", width)} />
          <Skeleton className="h-2.5 w-12" />
          <Skeleton className="h-2.5 w-12" />
        </div>
      ))}
    </div>
  );
}

/** What `Loaded` needs of a query's result. */
export interface Read<Data> {
  data: Data | undefined;
  error: CallError | null;
  refetch: () => unknown;
}

interface LoadedProps<Data> {
  query: Read<Data>;
  skeleton?: ReactNode;
  children: (data: Data) => ReactNode;
}

/** A skeleton, then the data. A failed refresh shows above the data already loaded. */
export function Loaded<Data>({ query, skeleton = <SkeletonRows />, children }: LoadedProps<Data>): ReactNode {
  const retry = (
    <Button size="sm" onClick={() => query.refetch()}>
      Try again
    </Button>
  );
  return (
    <>
      <CallProblem error={query.error} action={retry} />
      {query.data === undefined ? !query.error && skeleton : children(query.data)}
    </>
  );
}
