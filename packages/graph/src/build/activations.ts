import { axisIn } from '../ops/dims';
import { add, apply, multiply, pow, sigmoid, tanh } from './elementwise';
import { emit, type Value } from './value';

export const logSigmoid = (x: Value): Value => apply('Neg', [apply('Softplus', [apply('Neg', [x])])]);

export const hardSigmoid = (x: Value, alpha = 1 / 6, beta = 0.5): Value =>
  apply('HardSigmoid', [x], { alpha: { float: alpha }, beta: { float: beta } });

export const hardSwish = (x: Value): Value => multiply(x, hardSigmoid(x));
export const silu = (x: Value): Value => multiply(x, sigmoid(x));
export const mish = (x: Value): Value => multiply(x, tanh(apply('Softplus', [x])));
export const elu = (x: Value, alpha = 1): Value => apply('Elu', [x], { alpha: { float: alpha } });
export const leakyRelu = (x: Value, slope: number): Value => apply('LeakyRelu', [x], { alpha: { float: slope } });

export function gelu(x: Value, form: 'erf' | 'tanh' = 'erf'): Value {
  const curve =
    form === 'erf'
      ? apply('Erf', [multiply(x, Math.SQRT1_2)])
      : tanh(multiply(add(x, multiply(pow(x, 3), 0.044715)), Math.sqrt(2 / Math.PI)));
  return multiply(multiply(x, add(curve, 1)), 0.5);
}

export const softmax = (x: Value, axis = -1): Value => emit('Softmax', [x], { axis: axisIn(x.shape.length, axis) });
export const logSoftmax = (x: Value, axis = -1): Value =>
  emit('LogSoftmax', [x], { axis: axisIn(x.shape.length, axis) });
