"use client";
import { type GrantOptions, monitoringGrants } from "@cachedeck/core/backend/grants";
import { type ReactNode, useState } from "react";
import { choicesOf } from "#ui/choice.ts";
import { CodeBlock } from "#ui/code.tsx";
import { Checkbox } from "#ui/field.tsx";
import { Segmented } from "#ui/segmented.tsx";

const PRODUCTS = choicesOf(["MySQL", "MariaDB"]);

export function Grants(options: Omit<GrantOptions, "product">): ReactNode {
  const [product, setProduct] = useState("MySQL");
  const [manageQueryCache, setManageQueryCache] = useState(false);
  return (
    <div className="flex flex-col gap-2">
      <div className="flex flex-wrap items-center justify-between gap-2">
        <p className="font-medium">Create the monitoring account</p>
        <Segmented label="Dialect of the grants" options={PRODUCTS} value={product} onChange={setProduct} />
      </div>
      <CodeBlock label="the grants" code={monitoringGrants({ ...options, product, manageQueryCache })} />
      {product === "MySQL" && (
        <p className="text-xs text-faint">The first statement prints the password to enter below.</p>
      )}
      {product === "MariaDB" && !options.observeOnly && (
        <Checkbox
          label="Also allow changing the query cache"
          checked={manageQueryCache}
          onChange={setManageQueryCache}
        />
      )}
    </div>
  );
}
