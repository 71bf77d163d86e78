import type { Graph } from '../graph';
import { literalOf } from './constant-nodes';
import { replaceNodes } from './replace-nodes';

/** The first with a scale for each channel. */
export const OPSET = 13;

/** Attributes that became inputs, in the inputs' order, and the opset in which they did. */
const MOVED: Record<string, [since: number, ...names: string[]]> = {
  Slice: [10, 'starts', 'ends', 'axes'],
  TopK: [10, 'k'],
  Clip: [11, 'min', 'max'],
  Pad: [11, 'pads', 'value'],
  Dropout: [12, 'ratio'],
  ReduceSum: [13, 'axes'],
  Split: [13, 'split'],
  Squeeze: [13, 'axes'],
  Unsqueeze: [13, 'axes'],
};

/** Rewrites an older graph for opset 13. It knows the common changes only, so the caller must check the result. */
export function raiseOpset(graph: Graph): Graph {
  if (graph.opset === 0 || graph.opset >= OPSET) return graph;
  return replaceNodes({ ...graph, opset: OPSET }, (node, builder) => {
    if (node.domain) return node;
    const [since = 0, ...names] = Object.hasOwn(MOVED, node.op) ? (MOVED[node.op] ?? []) : [];
    const moved = graph.opset < since ? names : [];
    const constants = moved.map((name) => {
      const value = node.attributes[name];
      // TopK's count becomes a list of one.
      return literalOf(typeof value === 'number' ? [value] : value);
    });
    const added = constants
      .slice(0, constants.findLastIndex(Boolean) + 1)
      .map((each) => (each ? builder.addConstant(each) : ''));
    const dropped = node.op === 'BatchNormalization' ? ['spatial'] : moved;
    const attributes = Object.fromEntries(Object.entries(node.attributes).filter(([name]) => !dropped.includes(name)));
    if (node.op.endsWith('Softmax')) attributes.axis ??= 1;
    return { ...node, inputs: [...node.inputs, ...added], attributes };
  });
}
