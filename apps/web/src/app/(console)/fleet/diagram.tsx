"use client";
import clsx from "clsx";
import { AppWindow, Database, Layers } from "lucide-react";
import type { CSSProperties, ReactNode } from "react";
import { useHref } from "#shell/cluster.tsx";
import { formatPercent, formatRate, plural } from "#ui/format.ts";
import { Link } from "#ui/link.tsx";
import { type Arrangement, arrange, type Box, type Wire } from "./arrange.ts";
import { type NodeInfo, troubleOf } from "./health.tsx";
import { type Load, shareFromCache, sumLoads } from "./load.ts";

const ROW_PX = 100;
const BOX_PX = 84;
/** The share of a column's pitch that its boxes take. The rest is for wires. */
const BOX_SHARE = 0.66;

type Drawn = Arrangement<NodeInfo>;

const pitch = ({ columns }: Drawn): number => 100 / (columns - 1 + BOX_SHARE);

function frame(drawn: Drawn, column: number, row: number): CSSProperties {
  return {
    left: `${column * pitch(drawn)}%`,
    width: `${BOX_SHARE * pitch(drawn)}%`,
    top: row * ROW_PX,
    height: BOX_PX,
  };
}

function pathOf(drawn: Drawn, { from, to }: Wire<NodeInfo>): string {
  const [x1, x2] = [((from?.column ?? 0) + BOX_SHARE) * pitch(drawn), to.column * pitch(drawn)];
  const [y1, y2] = [from?.row ?? drawn.applicationsRow, to.row].map((row) => row * ROW_PX + BOX_PX / 2);
  return `M${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`;
}

/** Where the traffic enters, and how much of it ends at each layer. */
export function Diagram({ nodes, loads }: { nodes: NodeInfo[]; loads: ReadonlyMap<number, Load> }): ReactNode {
  const drawn = arrange(nodes);
  const loadOf = (box: Box<NodeInfo>): Load => sumLoads(box.nodes.map(({ id }) => loads.get(id)));
  const entering = sumLoads(drawn.boxes.filter(({ column }) => column === 1).map(loadOf)).queriesPerS;
  const height = drawn.rows * ROW_PX - (ROW_PX - BOX_PX);

  /** Wires are as thick as the most that can flow through them, since no node counts by route. */
  function thickness({ from, to }: Wire<NodeInfo>): number {
    const passedOn = from ? (loadOf(from).queriesPerS ?? 0) - (loadOf(from).hitsPerS ?? 0) : Number.POSITIVE_INFINITY;
    return 1.25 + (entering ? 4 * Math.min(1, Math.min(passedOn, loadOf(to).queriesPerS ?? 0) / entering) : 0);
  }

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <figure aria-label="Topology" tabIndex={0} className="card overflow-x-auto bg-subtle p-6 max-sm:hidden">
      <div
        className="relative mx-auto"
        style={{ height, minWidth: drawn.columns * 240, maxWidth: drawn.columns * 330 }}
      >
        <svg
          aria-hidden
          className="absolute inset-0 size-full"
          viewBox={`0 0 100 ${height}`}
          preserveAspectRatio="none"
        >
          {drawn.wires.map((wire) => (
            <path
              key={`${wire.from?.nodes[0]?.id}-${wire.to.nodes[0]?.id}`}
              d={pathOf(drawn, wire)}
              fill="none"
              vectorEffect="non-scaling-stroke"
              strokeWidth={thickness(wire)}
              strokeDasharray={wire.assumed ? "5 4" : undefined}
              className={wire.to.nodes[0]?.profile?.traits ? "stroke-line-strong" : "stroke-database/40"}
            />
          ))}
        </svg>
        <div
          className="card absolute flex flex-col justify-center gap-1 border-dashed border-line-strong px-3.5"
          style={frame(drawn, 0, drawn.applicationsRow)}
        >
          <p className="flex items-center gap-2 font-medium">
            <AppWindow className="text-faint" /> Applications
          </p>
          <p className="text-muted">{formatRate(entering)}</p>
        </div>
        {drawn.boxes.map((box) => (
          <NodeBox
            key={box.nodes[0]?.id}
            nodes={box.nodes}
            load={loadOf(box)}
            style={frame(drawn, box.column, box.row)}
          />
        ))}
      </div>
    </figure>
  );
}

function NodeBox({ nodes, load, style }: { nodes: NodeInfo[]; load: Load; style: CSSProperties }): ReactNode {
  const href = useHref();
  const [first] = nodes;
  if (!first) return null;
  const alone = nodes.length === 1;
  const troubled = nodes.filter(troubleOf);
  const trouble = alone ? troubleOf(first) : troubled.length > 0 && `${troubled.length} need attention`;
  const isProxy = Boolean(first.profile?.traits);
  const Icon = isProxy ? Layers : Database;
  const hitRatio = shareFromCache(load);
  return (
    <Link
      href={alone ? href(`/fleet/${first.id}`) : "#nodes"}
      style={style}
      className={clsx(
        "card absolute flex flex-col justify-center gap-1.5 bg-raised px-3.5 shadow-control hover:border-line-strong",
        trouble && "border-danger/50",
      )}
    >
      <span className="flex items-center gap-2">
        <Icon className="text-faint" />
        <span className="truncate font-medium">{alone ? first.name : plural(nodes.length, "node")}</span>
        <span className="min-w-0 flex-1 truncate text-right text-xs text-faint">{first.profile?.product}</span>
      </span>
      <span className="flex justify-between gap-2 text-xs whitespace-nowrap text-muted">
        {trouble ? <span className="truncate font-medium text-danger">{trouble}</span> : formatRate(load.queriesPerS)}
        {hitRatio !== null && !trouble && <span>{formatPercent(hitRatio)} from cache</span>}
      </span>
      <span
        className={clsx(
          "flex h-1 overflow-hidden rounded-full",
          isProxy || !load.queriesPerS ? "bg-hover" : "bg-database",
        )}
      >
        <span className="bg-cache" style={{ width: `${100 * (hitRatio ?? 0)}%` }} />
      </span>
    </Link>
  );
}
