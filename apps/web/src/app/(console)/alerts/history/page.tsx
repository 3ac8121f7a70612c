import type { ReactNode } from "react";
import { History } from "./history.tsx";

export const metadata = { title: "Alert history" };

export default function HistoryPage(): ReactNode {
  return <History />;
}
