import { sizeOf } from '@inferloom/core';
import type { Graph, Node } from '../graph';
import { producersOf } from '../nodes';
import { replaceNodes } from './replace-nodes';

/**
 * Rewrites what ONNX Runtime's dynamic quantiser makes of a layer, which is an integer product that is then cast and
 * scaled, as a float product of dequantised operands. That is the form that static quantisation has.
 */
export function dequantiseDynamicProducts(graph: Graph): Graph {
  const producers = producersOf(graph);
  const inputs = new Map<Node, string>();
  return replaceNodes(graph, (node, builder) => {
    const [cast, scaling] = node.inputs.map((name) => producers.get(name));
    if (node.op !== 'Mul' || cast?.op !== 'Cast' || scaling?.op !== 'Mul') return node;
    const product = producers.get(cast.inputs[0] ?? '');
    const [codes = '', weights = '', zero, weightZero = ''] = product?.inputs ?? [];
    const quantiser = producers.get(codes);
    if (!product || !/^(MatMul|Conv)Integer$/.test(product.op) || quantiser?.op !== 'DynamicQuantizeLinear')
      return node;

    const [ownCodes, scale = '', ownZero] = quantiser.outputs;
    const weightScale = scaling.inputs.find((name) => name !== scale) ?? '';
    const [{ shape: matrix } = { shape: [] }, scales, zeros] = [weights, weightScale, weightZero].map((name) =>
      graph.constants.get(name),
    );
    const isConv = product.op === 'ConvInteger';
    const isPerColumn = !isConv && matrix.length === 2 && String(scales?.shape) === String(matrix[1]);
    const fits =
      scales &&
      (isPerColumn || sizeOf(scales.shape) === 1) &&
      (!weightZero || sizeOf(zeros?.shape ?? [0]) === sizeOf(scales.shape));
    if (!fits || matrix.length === 0 || codes !== ownCodes || zero !== ownZero || !scaling.inputs.includes(scale))
      return node;

    const input = inputs.get(quantiser) ?? builder.op('DequantizeLinear', quantiser.outputs);
    inputs.set(quantiser, input);
    const real = builder.op('DequantizeLinear', [weights, weightScale, weightZero]);
    return {
      op: isConv ? 'Conv' : 'MatMul',
      inputs: [input, real],
      outputs: node.outputs,
      attributes: product.attributes,
    };
  });
}
