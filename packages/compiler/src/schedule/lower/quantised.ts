// Quantised models. A map always stands for real numbers: quantising it only rounds them, and
// the back end decides whether they are stored as integers.

import { axisIn } from '@inferloom/graph/ops/dims';
import { refuse } from '../../errors';
import { lazyArray } from '../../program/reference';
import { addElementwise, addLayer, whole } from './layers';
import { fold, operatorOf, referenceValue } from './reference';
import { importOf } from './tensors';
import {
  constantAt,
  type Lowering,
  type Lowerings,
  type MapValue,
  type Node,
  operandOf,
  optionalAt,
  type Value,
} from './values';

/** The node's scale, and its zero point as a uint8, if it has just one of each. */
function gridOf(node: Node): { scale: number; zero: number } | undefined {
  if (node.inputs.slice(1).some((each) => each && each.kind !== 'constant')) return undefined;
  const [{ data: scales }, { data: zeros } = { data: Uint8Array.of(0) }] = [constantAt(node, 1), optionalAt(node, 2)];
  if (zeros instanceof Float64Array) refuse('quantisation to more than 8 bits');
  const [scale = 0, zero = 0] = [scales[0], zeros[0]];
  const isUsable = scales.length === 1 && scale > 0 && Number.isFinite(Math.fround(scale + 1 / scale));
  return isUsable ? { scale, zero: zeros instanceof Int8Array ? zero + 128 : zero } : undefined;
}

const quantise: Lowering = (node) => {
  const [input, ...parameters] = node.inputs;
  const grid = input?.kind === 'map' && gridOf(node);
  if (!grid) return undefined;
  const value = addElementwise(node.builder, input, () => [
    { kind: 'round', ...grid, least: -grid.zero, most: 255 - grid.zero },
  ]);
  return {
    ...referenceValue({ ...node, inputs: [value, ...parameters] }),
    real: { value, grid: JSON.stringify(grid) },
  };
};

/** DynamicQuantizeLinear and its inverse are one layer. */
function dynamicallyRounded({ inputs, builder }: Node): MapValue | undefined {
  const [source] = inputs[0]?.kind === 'reference' ? inputs[0].inputs : [];
  const isOwn = (value: Value | undefined, index: number): boolean =>
    value?.kind === 'reference' &&
    value.op === 'DynamicQuantizeLinear' &&
    value.call.index === index &&
    value.inputs[0] === source;
  if (!source || inputs.length !== 3 || !inputs.every(isOwn)) return undefined;
  const layout = operandOf(source)?.shape.length === 4 ? 'nchw' : 'nhwc';
  const value = source.kind === 'map' ? whole(builder, source) : importOf(builder, source, layout);
  return value && { ...value, map: addLayer(builder, { kind: 'quantise', input: value.map }) };
}

const dequantise: Lowering = (node) => {
  const [input] = node.inputs;
  // This refuses the forms of it that nothing implements.
  operatorOf(node);
  if (input?.kind === 'reference') {
    if (!input.real) return dynamicallyRounded(node);
    // Without a zero point it is 0 in the input's type, which for int8 is not the 0 of a uint8.
    const zero = input.inputs[2];
    if (!node.inputs[2] && zero?.kind === 'constant' && zero.array.data instanceof Int8Array) return undefined;
    return input.real.grid === JSON.stringify(gridOf(node) ?? '') ? input.real.value : undefined;
  }
  if (input?.kind !== 'constant') return undefined;
  const [{ shape }, scale, zero] = [input.array, constantAt(node, 1), optionalAt(node, 2)];
  const axis = scale.data.length > 1 ? axisIn(shape.length, Number(node.attributes.axis ?? 1)) : 0;
  // A layer's weights are never made into floats.
  const array = lazyArray('float32', shape, () => fold(node, [input.array, scale, zero]).data);
  return { kind: 'constant', array, quantised: { integers: input, scale, zero, axis } };
};

/** Runs an operator that keeps values as they are, such as a max pool, on what a quantised map stands for. */
export function throughQuantised(node: Node): Value | undefined {
  const [input, ...rest] = node.inputs;
  if (
    input?.kind !== 'reference' ||
    !input.real ||
    !/^(MaxPool|Flatten|Reshape|Transpose|Squeeze|Unsqueeze|Resize)$/.test(node.op)
  )
    return undefined;
  const value: MapValue = input.real.value;
  return node.lower('QuantizeLinear', [node.again([value, ...rest]), ...input.inputs.slice(1)]);
}

/** The operator form, as Q and DQ around a float operator. Each position is that of a tensor, its scale and its zero point. */
function expanded(op: string, operands: number[], result: number, bias?: number): Lowering {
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

export const QUANTISED: Lowerings = {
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
