import type { Graph, Node } from '../graph';
import { producersOf, readsOf } from '../nodes';

/** Puts each node after those that it reads. ONNX asks for that order, but converters to float16 do not keep it. */
export function sortNodes(graph: Graph): Graph {
  const producers = producersOf(graph);
  const [seen, sorted] = [new Set<Node>(), new Set<Node>()];
  // Not recursive, since a network may be deeper than the call stack.
  const pending = graph.nodes.toReversed();
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (seen.has(node)) sorted.add(node);
    else {
      seen.add(node);
      pending.push(node);
      for (const name of readsOf(node)) {
        const producer = producers.get(name);
        if (producer && !seen.has(producer)) pending.push(producer);
      }
    }
  }
  const nodes = [...sorted];
  return nodes.every((node, index) => node === graph.nodes[index]) ? graph : { ...graph, nodes };
}
