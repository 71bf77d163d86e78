import { roundToEven } from '../tensor/cast';
import { clamp, dequantise, type ElementFunction, map } from '../tensor/map';
import type { View } from '../tensor/view';
import { alongAxis } from './operands';
import type { Evaluated, Inputs, Operator, Operators } from './operator';

type Quantisation = Operator<{ axis: number; block_size: number; output_dtype: number }>;

/** The input, and its scale and zero point shaped so that they broadcast along their axis. */
const aligned = ([x, scale, zero]: Inputs<Evaluated>, axis = 1): View[] => [
  x,
  alongAxis(scale, x.shape, axis),
  alongAxis(zero, x.shape, axis),
];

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

const dequantiseOperator: Quantisation = {
  supports,
  infer: ([, scale]) => ({ type: scale?.type }),
  evaluate: (inputs, { attributes }, output) => map(dequantise, aligned(inputs, attributes.axis), output),
};

export const QUANTISATION: Operators = {
  QuantizeLinear: quantise,
  DequantizeLinear: dequantiseOperator,
};
