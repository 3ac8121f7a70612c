import type { ReactNode } from "react";
import { getApi } from "#server/api.ts";
import { getContext, requireSignIn } from "#trpc/server.tsx";
import { buttonClass } from "#ui/button.tsx";
import { Page } from "#ui/page.tsx";
import type { Operation } from "./operation.tsx";
import { Reference } from "./reference.tsx";

export const metadata = { title: "API reference" };

export default async function ReferencePage(): Promise<ReactNode> {
  await requireSignIn();
  const { baseUrl } = await getContext();
  const operations = Object.entries((await getApi()).openApi().paths ?? {}).flatMap(([path, methods]) =>
    Object.entries(methods).map(
      ([method, operation]): Operation => ({ ...operation, path, method: method.toUpperCase() }),
    ),
  );
  const download = (
    <a href="/api/v1/openapi.json" className={buttonClass({})}>
      openapi.json
    </a>
  );
  return (
    <Page title="API reference" actions={download} narrow>
      <Reference operations={operations} apiUrl={`${baseUrl}/api/v1`} />
    </Page>
  );
}
