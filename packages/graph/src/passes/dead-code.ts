import type { Graph, Node } from '../graph';
import { namesOf, producersOf, readsOf } from '../nodes';

/** Removes the nodes and constants that no output depends on. */
export function removeDeadCode(graph: Graph): Graph {
  const producers = producersOf(graph);
  const [values, live] = [new Set(namesOf(graph.outputs)), new Set<Node>()];
  // A set is walked as it grows, so this holds for nodes in any order.
  for (const name of values) {
    const node = producers.get(name);
    if (!node || live.has(node)) continue;
    live.add(node);
    for (const read of readsOf(node)) values.add(read);
  }
  const constants = new Map([...graph.constants].filter(([name]) => values.has(name)));
  if (live.size === graph.nodes.length && constants.size === graph.constants.size) return graph;
  return { ...graph, nodes: graph.nodes.filter((node) => live.has(node)), constants };
}
