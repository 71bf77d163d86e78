import { roundToEven } from '../tensor/cast';
import { clamp, type ElementFunction, map } from '../tensor/map';
import { contiguous } from '../tensor/move';
import type { View } from '../tensor/view';
import { axisIn, count } from './dims';
import type { Evaluated, Inputs, Operator, Operators } from './operator';

type Quantisation = Operator<{ axis: number; block_size: number; output_dtype: number }>;

/** The input, and its scale and zero point shaped so that they broadcast along their axis. */
function aligned([x, ...parameters]: Inputs<Evaluated>, axis = 1): View[] {
  const rank = x.shape.length;
  const views = [0, 1].map((index) => {
    const data = contiguous(parameters[index] ?? { shape: [], data: Float32Array.of(0) });
    return { data, shape: data.length > 1 ? [data.length, ...count(rank - 1 - axisIn(rank, axis)).fill(1)] : [] };
  });
  return [x, ...views];
}

const supports: Quantisation['supports'] = ({ attributes }) => !attributes.block_size && !attributes.output_dtype;

const quantise: Quantisation = {
  supports,
  infer: ([, , zero]) => ({ type: zero?.type ?? 'uint8' }),
  evaluate(inputs, { attributes }, output) {
    const levels = output.type.endsWith('16') ? 2 ** 16 : 2 ** 8;
    const least = output.type.startsWith('u') ? 0 : -levels / 2;
    const apply: ElementFunction = (x, scale, zero) =>
      clamp(roundToEven(Math.fround(x / scale)) + zero, least, least + levels - 1);
    return map(apply, aligned(inputs, attributes.axis), output);
  },
};

const dequantise: Quantisation = {
  supports,
  infer: ([, scale]) => ({ type: scale?.type }),
  evaluate: (inputs, { attributes }, output) =>
    map((x, scale, zero) => (x - zero) * scale, aligned(inputs, attributes.axis), output),
};

/** Its outputs are the codes, the scale and the zero point, for 256 levels that span the input and 0. */
const quantiseDynamically: Quantisation = {
  infer: (_, { index }) => ({ type: index === 1 ? 'float32' : 'uint8', shape: index > 0 ? [] : undefined }),
  evaluate([x], call, output) {
    let [least, most] = [0, 0];
    for (const value of contiguous(x)) [least, most] = [Math.min(least, value), Math.max(most, value)];
    const scale = { type: 'float32' as const, shape: [], data: Float32Array.of(Math.fround(most - least) / 255 || 1) };
    const zero = {
      type: 'uint8' as const,
      shape: [],
      data: Uint8Array.of(roundToEven(Math.fround(-least / (scale.data[0] as number)))),
    };
    return [undefined, scale, zero][call.index] ?? (quantise.evaluate?.([x, scale, zero], call, output) as View);
  },
};

export const QUANTISATION: Operators = {
  QuantizeLinear: quantise,
  DequantizeLinear: dequantise,
  DynamicQuantizeLinear: quantiseDynamically,
};
