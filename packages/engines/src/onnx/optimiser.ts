// Turns off the rewrites of ONNX Runtime's that change a model's results by more than rounding.
import type { OnnxProgram } from '@inferloom/core';
import { isStandard } from '@inferloom/formats/onnx/graph';
import type { Graph } from '@inferloom/formats/onnx/onnx_pb';
import { modelOf } from '@inferloom/formats/onnx/program';

/** A node of another domain may be a function of the model's, with a pool inside. */
const mayHaveMaxPool = (graph?: Graph): boolean =>
  Boolean(
    graph?.node.some(
      (node) => node.opType === 'MaxPool' || !isStandard(node) || node.attribute.some(({ g }) => mayHaveMaxPool(g)),
    ),
  );

/** Entries for a session's `extra`. */
export function optimiserSettings(program: OnnxProgram): Record<string, string> {
  const disabled = [
    // It rounds float weights to int8 where a layer lies between quantised ones.
    'WeightBiasQuantization',
    // It makes a Pad into a MaxPool's own padding, which is not zeros. Before a convolution it is right, and faster.
    ...(mayHaveMaxPool(modelOf(program).graph) ? ['Pad_Fusion'] : []),
  ];
  return {
    'optimization.disable_specified_optimizers': disabled.join(';'),
    // On x86 without VNNI, sums of int8 products saturate. Weights within ±64 cannot, and keep the faster kernel.
    'session.x64quantprecision': '1',
    // By default, a product with quantised weights rounds its float input to int8 too.
    'session.qdq_matmulnbits_accuracy_level': '1',
    // It makes two roundings in a row into one, on a grid that is neither's.
    'session.disable_double_qdq_remover': '1',
  };
}
