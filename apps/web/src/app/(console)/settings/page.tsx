import type { ReactNode } from "react";
import { Account } from "./account.tsx";

export const metadata = { title: "Settings" };

export default function AccountPage(): ReactNode {
  return <Account />;
}
