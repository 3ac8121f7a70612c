import { frontsOf, isProxy, type LinkedNode } from "@cachedeck/core/fleet/topology";

/** More nodes than this in one column are drawn as one box for each engine. */
const CROWD = 5;

export interface Box<Node> {
  nodes: Node[];
  /** Column 0 is the applications'. */
  column: number;
  /** The box's top, in rows. May be a fraction. */
  row: number;
}

export interface Wire<Node> {
  /** `null` is the applications. */
  from: Box<Node> | null;
  to: Box<Node>;
  /** The proxy does not say where its misses go, so every backend is drawn. */
  assumed: boolean;
}

export interface Arrangement<Node> {
  boxes: Box<Node>[];
  wires: Wire<Node>[];
  columns: number;
  rows: number;
  applicationsRow: number;
}

/** Lays a cluster out from left to right: applications, each layer of proxies, backends. */
export function arrange<Node extends LinkedNode>(nodes: readonly Node[]): Arrangement<Node> {
  const proxies = nodes.filter(isProxy);
  const depthOf = (node: Node, rest: readonly Node[]): number => {
    const others = rest.filter((other) => other !== node);
    return 1 + Math.max(0, ...frontsOf(node, others).map((front) => depthOf(front, others)));
  };
  const depths = new Map(proxies.map((node) => [node, depthOf(node, proxies)]));
  const last = Math.max(0, ...depths.values()) + 1;
  const groups = Map.groupBy(nodes, (node) => depths.get(node) ?? last)
    .entries()
    .map(([column, members]) => {
      const grouped = members.length > CROWD ? [...Map.groupBy(members, ({ engine }) => engine).values()] : null;
      return { column, stacks: grouped ?? members.map((node) => [node]) };
    })
    .toArray();

  const boxes = groups.flatMap(({ column, stacks }) =>
    stacks.map((members): Box<Node> => ({ nodes: members, column, row: 0 })),
  );
  const wires = boxes.flatMap((to): Wire<Node>[] => {
    const entry = to.column === 1 ? [{ from: null, to, assumed: false }] : [];
    const senders = boxes.flatMap((from) => {
      if (from.column >= to.column) return [];
      const routed = to.nodes.some((node) => frontsOf(node, from.nodes).length > 0);
      const silent =
        to.column === last && from.nodes.every(({ links }) => links.every(({ routeId }) => routeId === null));
      return routed || silent ? [{ from, to, assumed: !routed }] : [];
    });
    return [...entry, ...senders];
  });

  // Inner layers go below the band that wires from the outer layer to the backends run through.
  const isInner = (column: number): boolean => column > 1 && column < last;
  const tallest = (inner: boolean): number =>
    Math.max(0, ...groups.filter(({ column }) => isInner(column) === inner).map(({ stacks }) => stacks.length));
  const skips = wires.some(({ from, to }) => from !== null && to.column - from.column > 1);
  const band = Math.max(1, tallest(false), skips ? 0 : tallest(true));
  for (const [column, stack] of Map.groupBy(boxes, (box) => box.column)) {
    const top = skips && isInner(column) ? band : (band - stack.length) / 2;
    for (const [index, box] of stack.entries()) box.row = top + index;
  }
  return {
    boxes,
    wires,
    columns: Math.max(0, ...boxes.map(({ column }) => column)) + 1,
    rows: band + (skips ? tallest(true) : 0),
    applicationsRow: (band - 1) / 2,
  };
}
