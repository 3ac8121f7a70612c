import { readMailStatus } from "@cachedeck/db/mail/settings";
import type { ReactNode } from "react";
import { getContext } from "#trpc/server.tsx";
import { CodeBlock } from "#ui/code.tsx";
import { BACK_TO_SIGN_IN, Door } from "../door.tsx";
import { ForgotForm } from "./form.tsx";

export const metadata = { title: "Reset your password" };

export default async function ForgotPasswordPage(): Promise<ReactNode> {
  if (await readMailStatus((await getContext()).store.prisma)) return <ForgotForm />;
  return (
    <Door
      title="Reset your password"
      description="No mail server is set up, so ask an admin for a reset link. If you are the only admin, run this on the server:"
      aside={BACK_TO_SIGN_IN}
    >
      <CodeBlock label="command" code="cachedeck sign-in-link YOUR_EMAIL" />
    </Door>
  );
}
