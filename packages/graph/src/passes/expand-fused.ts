import type { Graph } from '../graph';
import { readsIn } from '../nodes';
import { ATTENTION_EXPANSIONS } from './fused/attention';
import { LAYER_EXPANSIONS } from './fused/layers';
import { Writer } from './fused/writer';
import { Operands } from './operands';
import { replaceNodes } from './replace-nodes';

const EXPANSIONS = new Map(Object.entries({ ...LAYER_EXPANSIONS, ...ATTENTION_EXPANSIONS }));

/**
 * Spells out Attention, and ONNX Runtime's own fused operators, in simpler standard ones. A form that it does not cover
 * stays. The graph must compute in float32. What is written has the meaning of opset 20, which the operator table
 * gives it in any graph; the graph's own `opset` is not raised.
 */
export function expandFusedOperators(graph: Graph): Graph {
  if (!graph.nodes.some(({ op }) => EXPANSIONS.has(op))) return graph;
  const [operands, read] = [new Operands(graph), new Set(readsIn(graph))];
  return replaceNodes(graph, (node, builder) => {
    const values = EXPANSIONS.get(node.op)?.(node, new Writer(builder, operands));
    const wanted = [...node.outputs.entries()].filter(([, name]) => name && read.has(name));
    if (!values || wanted.some(([index]) => !values[index])) {
      operands.addNode(node);
      return node;
    }
    for (const [index, name] of wanted) {
      const identity = { op: 'Identity', inputs: [values[index] as string], outputs: [name], attributes: {} };
      builder.addNode(identity);
      operands.addNode(identity);
    }
    return undefined;
  });
}
