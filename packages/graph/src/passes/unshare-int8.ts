import type { Graph, Node } from '../graph';
import { replaceNodes } from './replace-nodes';

/** Gives each reader of an int8 constant, or of what is dequantised from one, a copy of its own. */
export function unshareInt8(graph: Graph): Graph {
  const isInt8 = (name = ''): boolean => graph.constants.get(name)?.type === 'int8';
  const dequantisers = new Map<string, Node>();
  return replaceNodes(graph, (node, builder) => {
    if (node.op.endsWith('DequantizeLinear') && isInt8(node.inputs[0])) {
      dequantisers.set(node.outputs[0] ?? '', node);
      return node;
    }
    function copyOf(name: string): string {
      const [constant, dequantiser] = [graph.constants.get(name), dequantisers.get(name)];
      if (constant?.type === 'int8') return builder.addConstant({ ...constant });
      if (!dequantiser) return name;
      const copy = builder.newName('dequantised');
      // A node's own name is in its `extra`, and no two may share one.
      builder.addNode({ ...dequantiser, inputs: dequantiser.inputs.map(copyOf), outputs: [copy], extra: [] });
      return copy;
    }
    return { ...node, inputs: node.inputs.map(copyOf) };
  });
}
