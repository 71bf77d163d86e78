import { ONNX_TYPES } from '../element-types';
import type { Graph } from '../graph';
import { namesOf } from '../nodes';
import { replaceNodes } from './replace-nodes';

const set = (names: string): Set<string> => new Set(names.split(/\s+/));
/** The operators that are converted. All the inputs of these have the type of their result. */
const ALL_FLOATS = set('Conv ConvTranspose Gemm MatMul BatchNormalization Add Sub Mul Div Concat PRelu Clip');
/** Of these, the first input has. */
const FIRST_FLOAT = set(`Relu LeakyRelu Sigmoid HardSigmoid HardSwish Tanh Softmax Identity Dropout Pad Resize MaxPool
  AveragePool GlobalMaxPool GlobalAveragePool ReduceMean Reshape Flatten Transpose Squeeze Unsqueeze Slice Split`);

/**
 * A copy that computes in float16, and still takes and gives float32. ONNX Runtime folds the casts of the weights when
 * it loads them. `undefined` if what follows from the inputs meets an operator that is not listed.
 */
export function toFloat16(graph: Graph): Graph | undefined {
  const [computed, results] = [new Set(namesOf(graph.inputs)), new Set(namesOf(graph.outputs))];
  const halves = new Map<string, string>();
  let isCovered = true;
  const converted = replaceNodes(graph, (node, builder) => {
    const { op } = node;
    if (!node.inputs.some((name) => computed.has(name))) return node;
    isCovered &&=
      ALL_FLOATS.has(op) || (FIRST_FLOAT.has(op) && !node.inputs.slice(1).some((name) => computed.has(name)));

    const inputs = node.inputs.map((name, slot) => {
      // Pad's third input is the value to pad with.
      const isFloat = slot === 0 || ALL_FLOATS.has(op) || (op === 'Pad' && slot === 2);
      if (!name || !isFloat) return name;
      if (!halves.has(name)) halves.set(name, builder.op('Cast', [name], { to: ONNX_TYPES.float16 }));
      return halves.get(name) as string;
    });
    const outputs = node.outputs.map((name) => name && builder.newName(op));
    builder.addNode({ ...node, inputs, outputs });
    for (const [slot, name] of node.outputs.entries()) {
      if (!name) continue;
      const half = outputs[slot] as string;
      computed.add(name);
      halves.set(name, half);
      if (results.has(name)) builder.op('Cast', [half], { to: ONNX_TYPES.float32 }, name);
    }
    return undefined;
  });
  return isCovered ? converted : undefined;
}
