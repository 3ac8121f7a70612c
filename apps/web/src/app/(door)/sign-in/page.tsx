import { readOidc } from "@cachedeck/api/access/oidc";
import { redirect } from "next/navigation";
import { createLoader, parseAsString } from "nuqs/server";
import type { ReactNode } from "react";
import { getContext, type SearchParams } from "#trpc/server.tsx";
import { buttonClass } from "#ui/button.tsx";
import { Problem } from "#ui/problem.tsx";
import { Door } from "../door.tsx";
import { SignInForm } from "./form.tsx";

export const metadata = { title: "Sign in" };

const loadParams = createLoader({ next: parseAsString.withDefault("/"), error: parseAsString });

const UNVERIFIED = "Your provider did not confirm your email address.";
const SSO_CAUSES = new Map([
  ["not_invited", "Ask an admin to invite the address that your provider has verified for you."],
  ["account_not_linked", UNVERIFIED],
  ["email_not_found", UNVERIFIED],
  ["provider_unreachable", "The provider did not answer. Try again, or use a password."],
]);

/** Only ever a path on this site, whatever the link said. */
function localPath(next: string, baseUrl: string): string {
  const url = URL.parse(next, baseUrl);
  return url?.origin === new URL(baseUrl).origin ? url.pathname.replace(/^\/+/, "/") + url.search : "/";
}

export default async function SignInPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const { store, actor, baseUrl } = await getContext();
  const params = await loadParams(searchParams);
  const next = localPath(params.next, baseUrl);
  if (actor) redirect(next);
  if ((await store.prisma.user.count()) === 0) {
    return (
      <Door
        title="Nobody can sign in yet"
        description="There is no default password. Open the set-up link that Cachedeck printed as it started, or start it again for a new one."
      />
    );
  }
  const oidc = await readOidc(store.prisma);
  const fix = SSO_CAUSES.get(params.error ?? "") ?? "Try again. If it keeps failing, the server's log has the cause.";
  return (
    <Door title="Sign in" aside={{ href: "/forgot-password", label: "Forgot your password?" }}>
      {params.error && <Problem problem={{ message: "Single sign-on did not let you in.", fix }} />}
      {oidc && (
        <>
          <a href={`${baseUrl}/api/auth/sso?${new URLSearchParams({ next })}`} className={buttonClass({})}>
            <span className="truncate">Continue with {oidc.name}</span>
          </a>
          <p className="-my-1 flex items-center gap-3 text-xs text-faint before:flex-1 before:border-t after:flex-1 after:border-t">
            or
          </p>
        </>
      )}
      <SignInForm next={next} />
    </Door>
  );
}
