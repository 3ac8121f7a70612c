"use client";
import { Dialog } from "@base-ui/react/dialog";
import { Menu, Search, Unplug } from "lucide-react";
import { usePathname } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { useLive } from "#trpc/live.ts";
import { Button } from "#ui/button.tsx";
import { Confirmations } from "#ui/confirm.tsx";
import { Backdrop } from "#ui/dialog.tsx";
import { useCluster } from "./cluster.tsx";
import { CommandPalette } from "./command-palette.tsx";
import { useOwnProblem } from "./health.ts";
import { Logo } from "./logo.tsx";
import { Sidebar } from "./sidebar.tsx";

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const { cluster } = useCluster();
  const connected = useLive(cluster?.id);
  const problem = useOwnProblem();
  const [panel, setPanel] = useState<"menu" | "search" | null>(null);
  const search = (): void => setPanel("search");

  const place = `${usePathname()} ${cluster?.id}`;
  const [lastPlace, setLastPlace] = useState(place);
  if (place !== lastPlace) {
    setLastPlace(place);
    if (panel === "menu") setPanel(null);
  }

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      setPanel((open) => (open === "search" ? null : "search"));
    }
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, []);

  return (
    <div className="isolate [--gutter:--spacing(4)] lg:pl-56 lg:[--gutter:--spacing(6)]">
      <aside aria-label="Sidebar" className="fixed inset-y-0 left-0 z-30 w-56 border-r max-lg:hidden">
        <a href="#main" className="floating absolute top-2 left-2 px-3 py-2 outline-solid not-focus:sr-only">
          Skip to the page
        </a>
        <Sidebar onSearch={search} />
      </aside>
      <header className="sticky top-0 z-30 flex h-12 items-center gap-2 border-b bg-canvas px-2 lg:hidden">
        <Dialog.Root open={panel === "menu"} onOpenChange={(open) => setPanel(open ? "menu" : null)}>
          <Dialog.Trigger render={<Button variant="ghost" icon aria-label="Menu" />}>
            <Menu className="size-4" />
          </Dialog.Trigger>
          <Dialog.Portal>
            <Backdrop />
            <Dialog.Popup
              aria-label="Menu"
              className="fixed inset-y-0 left-0 z-40 w-64 border-r transition-transform outline-none data-ending-style:-translate-x-full data-starting-style:-translate-x-full"
            >
              <Sidebar onSearch={search} />
            </Dialog.Popup>
          </Dialog.Portal>
        </Dialog.Root>
        <Logo />
        <span className="mr-auto truncate font-medium">{cluster?.name ?? "Cachedeck"}</span>
        <Button variant="ghost" icon aria-label="Search" onClick={search}>
          <Search className="size-4" />
        </Button>
      </header>
      <main id="main">
        {(problem || !connected) && (
          <p role="status" className="flex items-center gap-2 border-b bg-warn/10 px-(--gutter) py-2 text-warn">
            <Unplug />
            {problem
              ? `${problem.message} ${problem.fix}`
              : "The connection to Cachedeck is lost, so figures are not updating. Your caches carry on. Reconnecting…"}
          </p>
        )}
        {children}
      </main>
      <Confirmations />
      <CommandPalette open={panel === "search"} onClose={() => setPanel(null)} />
    </div>
  );
}
