// Places a graph's boxes and arrows. It is a worker, as a dense graph takes too long for the page.

import dagre from "@dagrejs/dagre";
import { expose } from "comlink";
import type { GraphView } from "../generated/types";

const LONGEST_LABEL = 28;
const LETTER_WIDTH = 7.3;

export interface Point {
  x: number;
  y: number;
}

export interface Layout {
  width: number;
  height: number;
  nodes: (Point & { width: number; height: number; label: string })[];
  edges: Point[][];
}

export function layOut({ nodes, edges }: GraphView): Layout {
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({
    rankdir: "TB",
    nodesep: 28,
    edgesep: 7,
    ranksep: 26,
    marginx: 32,
    marginy: 16,
  });
  const boxes = nodes.map(({ name }, index) => {
    const label = name.length > LONGEST_LABEL ? `…${name.slice(1 - LONGEST_LABEL)}` : name;
    const box = { label, width: label.length * LETTER_WIDTH + 20, height: 26, x: 0, y: 0 };
    graph.setNode(`${index}`, box);
    return box;
  });
  const arrows = edges.map(({ from, to, kind }, index) => {
    // Calls give the picture its shape; transitions only follow it.
    const arrow = { weight: kind === "call" ? 4 : 1, points: [] };
    if (from !== to) graph.setEdge(`${from}`, `${to}`, arrow, `${index}`);
    return arrow;
  });
  dagre.layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  const paths = edges.map(({ from, to }, index) =>
    from === to ? loop(boxes[from]!) : arrows[index]!.points,
  );
  return { width, height, nodes: boxes, edges: paths };
}

/** An arrow from a box's right side back to it, which dagre would draw detached. */
function loop({ x, y, width }: Point & { width: number }): Point[] {
  const steps = [
    [0, -8],
    [20, -14],
    [20, 14],
    [0, 8],
  ] as const;
  return steps.map(([right, down]) => ({ x: x + width / 2 + right, y: y + down }));
}

expose(layOut);
