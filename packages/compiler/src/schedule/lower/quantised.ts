// Quantised models. A map always stands for real numbers: quantising it only rounds them, and
// optimise/choose.ts decides later whether they are kept as integers.
import type { Constant } from '@inferloom/formats/onnx/graph';
import type { Compute } from '@inferloom/graph/host/array';
import { axisOf } from '@inferloom/graph/host/array';
import { MATHS } from '@inferloom/graph/host/maths';
import { refuse } from '../../errors';
import { addElementwise } from './layers';
import { hostValue } from './tail';
import { constantAt, type MapValue, type Node, type Operator, optionalAt, type Value } from './values';

const computeOf = (node: Node): Compute => MATHS[node.op]?.(node.attributes, node) as Compute;

/** The node's scale, and its zero point as a uint8, if it has just one of each. */
function gridOf(node: Node): { scale: number; zero: number } | undefined {
  if (node.inputs.slice(1).some((each) => each && each.kind !== 'constant')) return undefined;
  const [{ data: scales }, { data: zeros } = { data: Uint8Array.of(0) }] = [constantAt(node, 1), optionalAt(node, 2)];
  if (zeros instanceof Float64Array) refuse('quantisation to more than 8 bits');
  const [scale = 0, zero = 0] = [scales[0], zeros[0]];
  const isUsable = scales.length === 1 && scale > 0 && Number.isFinite(Math.fround(scale + 1 / scale));
  return isUsable ? { scale, zero: zeros instanceof Int8Array ? zero + 128 : zero } : undefined;
}

const quantise: Operator = (node) => {
  const [input, ...parameters] = node.inputs;
  const grid = input?.kind === 'map' && gridOf(node);
  if (!grid) return undefined;
  const value = addElementwise(node, input, [{ kind: 'round', ...grid, least: -grid.zero, most: 255 - grid.zero }]);
  return {
    ...hostValue({ ...node, inputs: [value, ...parameters] }, computeOf(node)),
    real: { value, grid: JSON.stringify(grid) },
  };
};

const dequantise: Operator = (node) => {
  const [input] = node.inputs;
  if (input?.kind === 'host') {
    // Without a zero point it is 0 in the input's type, which for int8 is not the 0 of a uint8.
    const zero = input.inputs[2];
    if (!node.inputs[2] && zero?.kind === 'constant' && zero.array.data instanceof Int8Array) return undefined;
    return input.real?.grid === JSON.stringify(gridOf(node) ?? '') ? input.real.value : undefined;
  }
  if (input?.kind !== 'constant') return undefined;
  const [integers, scale, zero, compute] = [input.array, constantAt(node, 1), optionalAt(node, 2), computeOf(node)];
  const axis = scale.data.length > 1 ? axisOf(node.attributes.axis ?? 1, integers.shape.length) : 0;
  let data: Constant['data'] | undefined;
  // A layer's weights are never made into floats.
  const array = {
    shape: integers.shape,
    get data() {
      data ??= compute(integers, scale, zero).data;
      return data;
    },
  };
  return { kind: 'constant', array, quantised: { integers, scale, zero, axis } };
};

/** Runs an operator that keeps values as they are, such as a max pool, on what a quantised map stands for. */
export function throughQuantised(node: Node): Value | undefined {
  const [input, ...rest] = node.inputs;
  if (input?.kind !== 'host' || !input.real || !/^(MaxPool|Flatten|Reshape|Resize)$/.test(node.op)) return undefined;
  const value: MapValue = input.real.value;
  return node.lower('QuantizeLinear', [
    node.lower(node.op, [value, ...rest], node.attributes),
    ...input.inputs.slice(1),
  ]);
}

/** The operator form, as Q and DQ around a float operator. Each position is that of a tensor, its scale and its zero point. */
function expanded(op: string, operands: number[], result: number, bias?: number): Operator {
  return ({ inputs, attributes, lower }) => {
    if (attributes.channels_last) refuse('a pool with channels last');
    const axis = op === 'Conv' || attributes.transB ? 0 : 1;
    const real = operands.map((at) => lower('DequantizeLinear', inputs.slice(at, at + 3), { axis }));
    if (bias && inputs[bias]) {
      const scale = lower(
        'Mul',
        operands.map((at) => inputs[at + 1]),
      );
      real.push(lower('DequantizeLinear', [inputs[bias], scale], { axis: 0 }));
    }
    // QGemm scales its bias with its product, and may leave its result as floats.
    const value = lower(op, real, { ...attributes, beta: attributes.alpha });
    return inputs[result] ? lower('QuantizeLinear', [value, ...inputs.slice(result, result + 2)]) : value;
  };
}

export const QUANTISED: Record<string, Operator> = {
  QuantizeLinear: quantise,
  DequantizeLinear: dequantise,
  QLinearConv: expanded('Conv', [0, 3], 6, 8),
  QLinearMatMul: expanded('MatMul', [0, 3], 6),
  'com.microsoft.QGemm': expanded('Gemm', [0, 3], 7, 6),
  'com.microsoft.QLinearAdd': expanded('Add', [0, 3], 6),
  'com.microsoft.QLinearMul': expanded('Mul', [0, 3], 6),
  'com.microsoft.QLinearSigmoid': expanded('Sigmoid', [0], 3),
  'com.microsoft.QLinearLeakyRelu': expanded('LeakyRelu', [0], 3),
  'com.microsoft.QLinearAveragePool': expanded('AveragePool', [0], 3),
  'com.microsoft.QLinearGlobalAveragePool': expanded('GlobalAveragePool', [0], 3),
  'com.microsoft.QLinearConcat': (node) =>
    expanded(
      'Concat',
      [...node.inputs.keys()].filter((at) => at % 3 === 2),
      0,
    )(node),
};
