"use client";
import { Toast } from "@base-ui/react/toast";
import { CircleAlert, CircleCheck, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";

const manager = Toast.createToastManager();

interface Notice {
  title: string;
  description?: string;
  failed?: boolean;
  action?: { label: string; onClick: () => void };
}

export function toast({ title, description, failed, action }: Notice): void {
  const id: string = manager.add({
    title,
    description,
    type: failed ? "failure" : "success",
    timeout: action || failed ? 10_000 : 4000,
    actionProps: action && {
      children: action.label,
      onClick: () => {
        manager.close(id);
        action.onClick();
      },
    },
  });
}

export function Toasts(): ReactNode {
  return (
    <Toast.Provider toastManager={manager}>
      <Toast.Portal>
        <Toast.Viewport className="fixed right-4 bottom-4 z-70 flex w-96 max-w-[calc(100vw-2rem)] flex-col-reverse gap-2">
          <ToastList />
        </Toast.Viewport>
      </Toast.Portal>
    </Toast.Provider>
  );
}

function ToastList(): ReactNode {
  return Toast.useToastManager().toasts.map((item) => (
    <Toast.Root
      key={item.id}
      toast={item}
      className="floating flex items-start gap-2 py-2.5 pr-2 pl-3 data-limited:hidden"
    >
      {item.type === "failure" ? (
        <CircleAlert className="mt-1.25 text-danger" />
      ) : (
        <CircleCheck className="mt-1.25 text-good" />
      )}
      <div className="min-w-0 flex-1 py-0.5 wrap-anywhere">
        <Toast.Title className="font-medium" />
        <Toast.Description className="text-muted" />
      </div>
      <Toast.Action render={<Button size="sm" />} />
      <Toast.Close aria-hidden={false} render={<Button variant="ghost" size="sm" icon aria-label="Dismiss" />}>
        <X />
      </Toast.Close>
    </Toast.Root>
  ));
}
