// The element-wise operators that `arithmetic.ts` leaves out.
import { roundToEven } from '../tensor/cast';
import { add, clamp, type ElementFunction, map, sigmoid } from '../tensor/map';
import type { View } from '../tensor/view';
import { elementwise } from './arithmetic';
import { required } from './operands';
import type { Evaluated, Operator, Operators } from './operator';

const predicate = (test: (a: number, b: number) => boolean): Operator =>
  elementwise((a, b) => Number(test(a, b)), 'bool');

/** Takes any number of inputs, and combines them two at a time. */
const variadic = (combine: ElementFunction): Operator => ({
  ...elementwise(),
  evaluate: (inputs, _, output) =>
    (inputs as Evaluated[]).reduce((a, b) => ({ ...map(combine, [a, b], output), type: a.type })),
});

/** A function that depends on the node's attributes. */
const parametric = (make: (attributes: Partial<Record<string, number>>) => ElementFunction): Operator => ({
  ...elementwise(),
  evaluate: (inputs, { attributes }, output) =>
    map(make(attributes as Record<string, number>), inputs as Evaluated[], output),
});

/** By its series of positive terms, which loses nothing to cancelling. Past 6 it is 1 in a double. */
function erf(x: number): number {
  if (Math.abs(x) > 6) return Math.sign(x);
  let sum = x;
  for (let [term, odd] = [x, 3]; Math.abs(term) > 1e-12 * Math.abs(sum); odd += 2) {
    term *= (2 * x * x) / odd;
    sum += term;
  }
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * sum;
}

/** It has the sign of the divisor. */
function flooredRemainder(a: number, b: number): number {
  const rest = a % b;
  return rest === 0 ? 0 * Math.sign(b) : rest < 0 === b < 0 ? rest : rest + b;
}

const softplus = (x: number): number => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));
const gelu = (x: number): number => (x / 2) * (1 + erf(x / Math.SQRT2));
const roughGelu = (x: number): number => (x / 2) * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x ** 3)));

const sum = variadic(add);
const mean: Operator = {
  ...sum,
  evaluate: (inputs, call, output) =>
    map((x) => x / inputs.length, [sum.evaluate?.(inputs, call, output) as View], output),
};

export const FUNCTIONS: Operators = {
  Abs: elementwise(Math.abs),
  Sign: elementwise(Math.sign),
  Round: elementwise(roundToEven),
  Reciprocal: elementwise((x) => 1 / x),
  Log: elementwise(Math.log),
  Sin: elementwise(Math.sin),
  Cos: elementwise(Math.cos),
  Tan: elementwise(Math.tan),
  Asin: elementwise(Math.asin),
  Acos: elementwise(Math.acos),
  Atan: elementwise(Math.atan),
  Sinh: elementwise(Math.sinh),
  Cosh: elementwise(Math.cosh),
  Asinh: elementwise(Math.asinh),
  Acosh: elementwise(Math.acosh),
  Atanh: elementwise(Math.atanh),
  Erf: elementwise(erf),
  Mod: parametric(({ fmod }) => (fmod ? (a, b) => a % b : flooredRemainder)),
  Max: variadic((a, b) => Math.max(a, b)),
  Min: variadic((a, b) => Math.min(a, b)),
  Sum: sum,
  Mean: mean,
  CastLike: {
    infer: ([, like]) => ({ type: required(like).type }),
    evaluate: ([x], _, output) => map((value) => value, [x], output),
  },

  Less: predicate((a, b) => a < b),
  LessOrEqual: predicate((a, b) => a <= b),
  Greater: predicate((a, b) => a > b),
  GreaterOrEqual: predicate((a, b) => a >= b),
  And: predicate((a, b) => a !== 0 && b !== 0),
  Or: predicate((a, b) => a !== 0 || b !== 0),
  Xor: predicate((a, b) => a !== b),
  Not: predicate((a) => a === 0),
  IsNaN: predicate(Number.isNaN),
  IsInf: {
    ...parametric(
      ({ detect_negative: below = 1, detect_positive: above = 1 }) =>
        (x) =>
          x === Infinity ? above : x === -Infinity ? below : 0,
    ),
    infer: () => ({ type: 'bool' }),
  },

  PRelu: elementwise((x, slope) => (x < 0 ? x * slope : x)),
  LeakyRelu: parametric(
    ({ alpha = 0.01 }) =>
      (x) =>
        x < 0 ? x * alpha : x,
  ),
  ThresholdedRelu: parametric(
    ({ alpha = 1 }) =>
      (x) =>
        x > alpha ? x : 0,
  ),
  Elu: parametric(
    ({ alpha = 1 }) =>
      (x) =>
        x < 0 ? alpha * Math.expm1(x) : x,
  ),
  Selu: parametric(
    ({ alpha = 1.6732632, gamma = 1.050701 }) =>
      (x) =>
        gamma * (x > 0 ? x : alpha * Math.expm1(x)),
  ),
  Celu: parametric(
    ({ alpha = 1 }) =>
      (x) =>
        x > 0 ? x : alpha * Math.expm1(x / alpha),
  ),
  Gelu: parametric(({ approximate }) => (String(approximate) === 'tanh' ? roughGelu : gelu)),
  Mish: elementwise((x) => x * Math.tanh(softplus(x))),
  Swish: parametric(
    ({ alpha = 1 }) =>
      (x) =>
        x * sigmoid(alpha * x),
  ),
  HardSigmoid: parametric(
    ({ alpha = 0.2, beta = 0.5 }) =>
      (x) =>
        clamp(alpha * x + beta, 0, 1),
  ),
  HardSwish: elementwise((x) => x * clamp(x / 6 + 0.5, 0, 1)),
  Softplus: elementwise(softplus),
  Softsign: elementwise((x) => x / (1 + Math.abs(x))),
};
