import type { OnnxProgram } from '@inferloom/core';
import { Draft } from './draft';

/** These compute nothing, so ONNX Runtime copies their result when it is an output. */
const VIEWS = ['Reshape', 'Flatten', 'Squeeze', 'Unsqueeze', 'Identity', 'Dropout'];

/** A copy whose float outputs are all written by a kernel, since graph capture records kernels and not copies. */
export function withComputedOutputs(program: OnnxProgram): OnnxProgram {
  const draft = new Draft(program);
  const outputs = new Set(draft.graph.output.map(({ name }) => name));
  draft.graph.node = draft.graph.node.flatMap((node) => {
    const [name = ''] = node.output;
    if (!VIEWS.includes(node.opType) || !outputs.has(name)) return node;
    const [view, negated] = [draft.name(`${name}_view`), draft.name(`${name}_negated`)];
    node.output[0] = view;
    // Exact, and unlike a product by one it is not optimised away.
    return [node, draft.node('Neg', [view], negated), draft.node('Neg', [negated], name)];
  });
  return draft.toProgram();
}
