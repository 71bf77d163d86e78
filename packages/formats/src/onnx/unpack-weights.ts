import type { OnnxProgram } from '@inferloom/core';
import { attributeOf, Draft } from './draft';
import { decodeGraph } from './graph';
import { modelOf } from './program';

/**
 * Makes floats of the weights of convolutions and dense layers that are quantised in blocks. ONNX Runtime would unpack
 * them again on every run, and could fold nothing into them. It has a kernel of its own for those of a MatMul.
 */
export function unpackWeights(program: OnnxProgram): OnnxProgram {
  if (!modelOf(program).graph?.node.some((node) => attributeOf(node, 'block_size')?.i)) return program;
  const [{ constant }, draft] = [decodeGraph(program), new Draft(program)];
  const unpacked = new Map<string, string>();
  for (const node of draft.graph.node.filter(({ opType }) => /^(Conv|ConvTranspose|Gemm)$/.test(opType))) {
    node.input = node.input.map((name) => {
      const weights = constant(name);
      if (weights?.unpack && !unpacked.has(name))
        unpacked.set(name, draft.addConstant(name, 'float32', weights.shape, weights.data));
      return unpacked.get(name) ?? name;
    });
  }
  if (unpacked.size === 0) return program;
  const { inputs, outputs, batched } = program;
  return Object.assign(draft.toProgram(), { inputs, outputs, batched });
}
