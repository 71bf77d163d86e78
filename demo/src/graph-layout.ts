export interface GraphNode {
  step: string;
  reads: readonly string[];
}

export interface Placed {
  /** The length of the longest path from an input. */
  rank: number;
  /** The nodes to draw an edge from. One that is also reached through another is left out, or lines would cross. */
  parents: string[];
}

/** Places nodes that are given in running order. */
export function layOut(nodes: readonly GraphNode[]): Map<string, Placed> {
  const placed = new Map<string, Placed>();
  const ancestors = new Map<string, string[]>();
  for (const { step, reads } of nodes) {
    const indirect = new Set(reads.flatMap((read) => ancestors.get(read) ?? []));
    ancestors.set(step, [...reads, ...indirect]);
    placed.set(step, {
      rank: 1 + Math.max(-1, ...reads.map((read) => placed.get(read)?.rank ?? -1)),
      parents: reads.filter((read) => !indirect.has(read)),
    });
  }
  return placed;
}

/** An edge ends straight for this many pixels, to meet its arrowhead. */
const TAIL = 9;

/** An SVG path between the facing sides of two boxes, whether the graph runs across or down. */
export function edgeBetween(from: DOMRect, to: DOMRect, runsDown: boolean): string {
  if (runsDown) {
    const [x1, x2, middle] = [from.x + from.width / 2, to.x + to.width / 2, (from.bottom + to.top - TAIL) / 2];
    return `M${x1} ${from.bottom}C${x1} ${middle} ${x2} ${middle} ${x2} ${to.top - TAIL}V${to.top - 2}m-4 -5l4 5l4 -5`;
  }
  const [y1, y2, middle] = [from.y + from.height / 2, to.y + to.height / 2, (from.right + to.left - TAIL) / 2];
  return `M${from.right} ${y1}C${middle} ${y1} ${middle} ${y2} ${to.left - TAIL} ${y2}H${to.left - 2}m-5 -4l5 4l-5 4`;
}
