import { findLink } from "@cachedeck/api/access/links";
import type { ReactNode } from "react";
import { getContext } from "#trpc/server.tsx";
import { BACK_TO_SIGN_IN, Door } from "../../door.tsx";
import { PasswordForm, SignInAtOnce } from "./forms.tsx";

export const metadata = { title: "Welcome" };

/** Loading this page leaves the link unused, since mail scanners and link previews load it too. */
export default async function LinkPage({ params }: { params: Promise<{ secret: string }> }): Promise<ReactNode> {
  const { secret } = await params;
  const { store, actor } = await getContext();
  const link = await findLink(store.prisma, secret);
  if (!link) {
    const aside = actor ? { href: "/", label: `Carry on as ${actor.name}` } : BACK_TO_SIGN_IN;
    return (
      <Door
        title="This link no longer works"
        description="It has been used or has expired. Ask for a new one."
        aside={aside}
      />
    );
  }
  const { kind, email, role } = link;
  if (kind === "sign-in") {
    return (
      <Door title="Signing you in…" description={email}>
        <SignInAtOnce secret={secret} />
      </Door>
    );
  }
  const { submit, ...door } = {
    setup: {
      title: "Set up Cachedeck",
      description: "Create the first admin. You can invite others later.",
      submit: "Create admin",
    },
    invitation: { title: "Join Cachedeck", description: `You are invited as ${role}.`, submit: "Join" },
    reset: {
      title: "Choose a new password",
      description: "This signs you out everywhere else.",
      submit: "Set password",
    },
  }[kind];
  return (
    <Door {...door}>
      <PasswordForm secret={secret} email={email} askName={kind !== "reset"} submit={submit} />
    </Door>
  );
}
