import type { ReactNode } from "react";

export function Logo({ size = 20 }: { size?: number }): ReactNode {
  // biome-ignore lint/performance/noImgElement: a vector needs no optimising
  return <img src="/icon.svg" alt="" width={size} height={size} className="shrink-0" />;
}
