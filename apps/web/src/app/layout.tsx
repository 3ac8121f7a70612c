import "./globals.css";
import { CSPProvider } from "@base-ui/react/csp-provider";
import { GeistMono } from "geist/font/mono";
import { GeistSans } from "geist/font/sans";
import type { Metadata } from "next";
import { cookies, headers } from "next/headers";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import type { ReactNode } from "react";
import { preferenceCookie } from "#shell/preferences.ts";
import { isTimeZone } from "#time/wall-clock.ts";
import { TimeZoneProvider } from "#time/zone.tsx";
import { ApiProvider } from "#trpc/client.tsx";
import { Toasts } from "#ui/toast.tsx";

export const metadata: Metadata = { title: { template: "%s · Cachedeck", default: "Cachedeck" }, robots: "noindex" };

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const saved = await cookies();
  const timeZone = saved.get(preferenceCookie("time-zone"))?.value;
  return (
    <html
      lang="en"
      data-theme={saved.get(preferenceCookie("theme"))?.value}
      className={`${GeistSans.variable} ${GeistMono.variable}`}
    >
      <body>
        <CSPProvider nonce={(await headers()).get("x-nonce") ?? undefined}>
          <NuqsAdapter>
            <TimeZoneProvider saved={timeZone && isTimeZone(timeZone) ? timeZone : null}>
              <ApiProvider>{children}</ApiProvider>
            </TimeZoneProvider>
          </NuqsAdapter>
          <Toasts />
        </CSPProvider>
      </body>
    </html>
  );
}
