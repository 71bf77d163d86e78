import type { Graph } from '../graph';
import { namesOf } from '../nodes';
import { replaceNodes } from './replace-nodes';

/** These compute nothing, so ONNX Runtime copies their result when it is an output. */
const VIEWS = ['Reshape', 'Flatten', 'Squeeze', 'Unsqueeze', 'Identity', 'Dropout'];

/** Has a kernel write each float output, since ONNX Runtime's graph capture records kernels and not copies. */
export function withComputedOutputs(graph: Graph): Graph {
  const outputs = new Set(namesOf(graph.outputs));
  return replaceNodes(graph, (node, builder) => {
    const [name = ''] = node.outputs;
    if (!VIEWS.includes(node.op) || !outputs.has(name)) return node;
    const view = builder.newName(node.op);
    builder.addNode({ ...node, outputs: node.outputs.with(0, view) });
    // Exact, and unlike a product by one it is not optimised away.
    builder.op('Neg', [builder.op('Neg', [view])], {}, name);
    return undefined;
  });
}
