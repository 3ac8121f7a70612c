import type { ReactNode } from "react";
import { Logo } from "#shell/logo.tsx";

export default function DoorLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <main className="flex min-h-dvh flex-col items-center bg-canvas px-4 pt-[16dvh] pb-8">
      <p className="mb-6 flex items-center gap-2.5 text-lg font-medium tracking-tight">
        <Logo size={28} />
        Cachedeck
      </p>
      {children}
    </main>
  );
}
