import { GraphBuilder } from '../builder';
import type { Graph, Node, Subgraph } from '../graph';
import { namesOf, subgraphsOf } from '../nodes';
import { removeDeadCode } from './dead-code';

/** The name of every value of a graph and of its subgraphs. */
export const valuesIn = ({ inputs, constants, nodes }: Subgraph): string[] => [
  ...namesOf(inputs),
  ...constants.keys(),
  ...nodes.flatMap((node) => [...node.outputs, ...subgraphsOf(node).flatMap(valuesIn)]),
];

/** A copy with the nodes of `written` in place of its own, and with the constants of both. */
export const withNodesOf = <Given extends Subgraph>(graph: Given, written: Subgraph): Given => ({
  ...graph,
  nodes: written.nodes,
  constants: new Map([...graph.constants, ...written.constants]),
});

/**
 * The frame of most passes. `replace` sees each node in order, and may add nodes and constants with the builder. It
 * returns the node to put after those: the given one, a changed copy, or none. What is then unused is removed.
 */
export function replaceNodes(graph: Graph, replace: (node: Node, builder: GraphBuilder) => Node | undefined): Graph {
  const written = new GraphBuilder(valuesIn(graph)).subgraph((builder) => {
    for (const node of graph.nodes) {
      const replacement = replace(node, builder);
      if (replacement) builder.addNode(replacement);
    }
  });
  const isSame =
    written.nodes.length === graph.nodes.length && written.nodes.every((node, i) => node === graph.nodes[i]);
  return isSame ? graph : removeDeadCode({ ...withNodesOf(graph, written), declared: [] });
}
