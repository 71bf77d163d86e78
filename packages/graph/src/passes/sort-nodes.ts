import { sourcesFirst } from '../build/order';
import type { Graph, Node } from '../graph';
import { producersOf, readsOf, subgraphsOf } from '../nodes';
import { valuesIn } from './replace-nodes';

/** Puts each node after those that it reads. ONNX asks for that order, but converters to float16 do not keep it. */
export function sortNodes(graph: Graph): Graph {
  const producers = producersOf(graph);
  function sourcesOf(node: Node): Node[] {
    // A subgraph's own value may have the name of one that follows from it, which is no cycle.
    const own = new Set(subgraphsOf(node).flatMap(valuesIn));
    return readsOf(node).flatMap((name) => (!own.has(name) && producers.get(name)) || []);
  }
  const nodes = [...sourcesFirst(graph.nodes, sourcesOf)];
  return nodes.every((node, index) => node === graph.nodes[index]) ? graph : { ...graph, nodes };
}
