// Dynamic quantisation, and the products of its codes.
import { roundToEven } from '../tensor/cast';
import { map, subtract } from '../tensor/map';
import { contiguous } from '../tensor/move';
import type { View } from '../tensor/view';
import { CONVOLUTIONS } from './convolutions';
import { broadcastShapes } from './dims';
import { LAYERS } from './layers';
import { alongAxis, required } from './operands';
import type { Evaluated, Operator, Operators } from './operator';
import { QUANTISATION } from './quantisation';

/** Its outputs are the codes, the scale and the zero point, for 256 levels that span the input and 0. */
const quantiseDynamically: Operator = {
  infer: (_, { index }) => ({ type: index === 1 ? 'float32' : 'uint8', shape: index > 0 ? [] : undefined }),
  evaluate([x], call, output) {
    let least = 0;
    let most = 0;
    for (const value of contiguous(x)) {
      least = Math.min(least, value);
      most = Math.max(most, value);
    }
    const step = Math.fround(Math.fround(most - least) / 255) || 1;
    const scale: Evaluated = { type: 'float32', shape: [], data: Float32Array.of(step) };
    const zero: Evaluated = { type: 'uint8', shape: [], data: Uint8Array.of(roundToEven(Math.fround(-least / step))) };
    return (
      [undefined, scale, zero][call.index] ??
      (QUANTISATION.QuantizeLinear?.evaluate?.([x, scale, zero], call, output) as View)
    );
  },
};

/** The codes less their zero points. A list of those lies along `axis`. */
function centred(codes: Evaluated, zero: Evaluated | undefined, axis: number): Evaluated {
  const zeros = zero && zero.shape.length > 1 ? zero : alongAxis(zero, codes.shape, axis);
  broadcastShapes([codes.shape, zeros.shape]);
  return { ...map(subtract, [codes, zeros], { type: 'float32', shape: codes.shape }), type: 'float32' };
}

const ofIntegers = (product: Operator, axes: [number, number]): Operator => ({
  isCostly: true,
  infer: ([a, b], call) => ({ ...product.infer([a, { type: a.type, shape: required(b).shape }], call), type: 'int32' }),
  evaluate: ([a, b, aZero, bZero], call, output) =>
    product.evaluate?.([centred(a, aZero, axes[0]), centred(required(b), bZero, axes[1])], call, output) as View,
});

export const INTEGERS: Operators = {
  DynamicQuantizeLinear: quantiseDynamically,
  MatMulInteger: ofIntegers(LAYERS.MatMul as Operator, [-2, -1]),
  ConvInteger: ofIntegers(CONVOLUTIONS.Conv, [1, 0]),
};
