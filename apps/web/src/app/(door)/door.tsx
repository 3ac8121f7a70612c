import Link from "next/link";
import type { ReactNode } from "react";

interface DoorProps {
  title: string;
  description?: ReactNode;
  /** A link under the card. */
  aside?: { href: string; label: string };
  children?: ReactNode;
}

/** The card on a page that comes before signing in. */
export function Door({ title, description, aside, children }: DoorProps): ReactNode {
  return (
    <>
      <div className="card flex w-full max-w-sm flex-col gap-5 rounded-xl p-7 shadow-control">
        <div>
          <h1 className="text-base font-medium">{title}</h1>
          {description && <p className="mt-1 text-muted wrap-anywhere">{description}</p>}
        </div>
        {children}
      </div>
      {aside && (
        <Link href={aside.href} className="mt-5 rounded-xs text-faint hover:text-ink">
          {aside.label}
        </Link>
      )}
    </>
  );
}

export const BACK_TO_SIGN_IN = { href: "/sign-in", label: "Back to sign in" };
