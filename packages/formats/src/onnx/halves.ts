import type { OnnxProgram } from '@inferloom/core';
import { ONNX_TYPES } from '@inferloom/graph/element-types';
import { Draft, edited, intAttribute } from './draft';
import { isStandard } from './graph';
import type { Node } from './onnx_pb';

/** The operators that are converted, and how many of their first inputs have the type of their result. */
const FLOAT_INPUTS = new Map([
  ...[
    'Conv',
    'ConvTranspose',
    'Gemm',
    'MatMul',
    'BatchNormalization',
    'Add',
    'Sub',
    'Mul',
    'Div',
    'Concat',
    'PRelu',
    'Clip',
  ].map((op) => [op, Number.POSITIVE_INFINITY] as const),
  ...[
    'Relu',
    'LeakyRelu',
    'Sigmoid',
    'HardSigmoid',
    'HardSwish',
    'Tanh',
    'Softmax',
    'Identity',
    'Dropout',
    'Pad',
    'Resize',
  ]
    .concat('MaxPool', 'AveragePool', 'GlobalMaxPool', 'GlobalAveragePool', 'ReduceMean')
    .concat('Reshape', 'Flatten', 'Transpose', 'Squeeze', 'Unsqueeze', 'Slice', 'Split')
    .map((op) => [op, 1] as const),
]);

/**
 * A copy that computes in float16, and still takes and gives float32. ONNX Runtime folds the casts of the weights when
 * it loads them. `undefined` if what follows from the inputs meets an operator that is not listed.
 */
export function inHalves(program: OnnxProgram): OnnxProgram | undefined {
  const draft = new Draft(program);
  const { graph } = draft;
  const nodes: Node[] = [];
  const halves = new Map<string, string>();
  const cast = (from: string, to: string, type: 'float16' | 'float32'): string => {
    nodes.push(draft.node('Cast', [from], to, [intAttribute('to', ONNX_TYPES[type])]));
    return to;
  };
  const halfOf = (name: string): string => {
    if (name && !halves.has(name)) halves.set(name, cast(name, draft.name(`${name}_half`), 'float16'));
    return halves.get(name) ?? name;
  };

  const computed = new Set(graph.input.map(({ name }) => name));
  for (const node of graph.node) {
    if (!node.input.some((name) => computed.has(name))) {
      nodes.push(node);
      continue;
    }
    const floats = isStandard(node) && FLOAT_INPUTS.get(node.opType);
    if (!floats || node.input.slice(floats).some((name) => computed.has(name))) return undefined;
    // Pad's third input is the value to pad with.
    const input = node.input.map((name, slot) =>
      slot < floats || (node.opType === 'Pad' && slot === 2) ? halfOf(name) : name,
    );
    const output = node.output.map((name) => name && draft.name(`${name}_half`));
    nodes.push(edited(node, { input, output }));
    for (const [slot, name] of node.output.entries()) {
      if (!name) continue;
      computed.add(name);
      halves.set(name, output[slot] as string);
      if (graph.output.some((each) => each.name === name)) cast(output[slot] as string, name, 'float32');
    }
  }
  graph.node = nodes;
  return draft.toProgram();
}
