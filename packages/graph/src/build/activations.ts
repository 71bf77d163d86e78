import { axisIn } from '../ops/dims';
import { add, apply, multiply } from './elementwise';
import type { Value } from './value';
import { emit } from './value';

export const sigmoid = (x: Value): Value => apply('Sigmoid', [x]);
export const logSigmoid = (x: Value): Value => apply('Neg', [apply('Softplus', [apply('Neg', [x])])]);

export const hardSigmoid = (x: Value, alpha = 1 / 6, beta = 0.5): Value =>
  apply('HardSigmoid', [x], { alpha: { float: alpha }, beta: { float: beta } });

export const hardSwish = (x: Value): Value => multiply(x, hardSigmoid(x));
export const silu = (x: Value): Value => multiply(x, sigmoid(x));
export const mish = (x: Value): Value => multiply(x, apply('Tanh', [apply('Softplus', [x])]));
export const elu = (x: Value, alpha = 1): Value => apply('Elu', [x], { alpha: { float: alpha } });
export const leakyRelu = (x: Value, slope: number): Value => apply('LeakyRelu', [x], { alpha: { float: slope } });

export function gelu(x: Value, form: 'erf' | 'tanh' = 'erf'): Value {
  const curve =
    form === 'erf'
      ? apply('Erf', [multiply(x, Math.SQRT1_2)])
      : apply('Tanh', [multiply(add(x, multiply(apply('Pow', [x, 3]), 0.044715)), Math.sqrt(2 / Math.PI))]);
  return multiply(multiply(x, add(curve, 1)), 0.5);
}

export function softmax(x: Value, axis = -1, op: 'Softmax' | 'LogSoftmax' = 'Softmax'): Value {
  return emit(op, [x], { axis: axisIn(x.shape.length, axis) });
}
