// Functions of a vector of floats, each good to about one part in a million.
import type { Curve } from '../../program/kernels';
import { type Code, i32x4, several, v128 } from '../assembler/code';
import type { Context } from './kernel';
import { ROUNDER } from './storage';

/** ln 2 in two parts, the first short enough to multiply exactly. */
const [LN2_HIGH, LN2_LOW] = [0.693359375, Math.LN2 - 0.693359375];
/** Of (e^r − 1) / r. */
const TAYLOR = [1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1];
/** Of atanh(s) / s, in powers of s². */
const ATANH = [13, 11, 9, 7, 5, 3, 1].map((odd) => 1 / odd);
/** erf(x) = 1 − (1 + x × this)^−16, which is formula 7.1.28 of Abramowitz and Stegun's handbook. */
const ERF = [0.0000430638, 0.0002765672, 0.0001520143, 0.0092705272, 0.0422820123, 0.0705230784];
const EXPONENT_BIAS = 127;

/** Each reads its argument more than once, so that should be a local. */
export function curvesOf({ vector, all, words, multiplyAdd }: Context): Record<Curve, (x: Code) => Code> {
  const [r, rounded, n] = several(3, vector);
  const polynomial = (coefficients: number[], x: Code): Code =>
    coefficients.map(all).reduce((sum, coefficient) => multiplyAdd(sum, x, coefficient));
  /** Takes e^x as 2^n × e^r, with r small enough for a short series. */
  const split = (x: Code, least: number, most = -least): Code => [
    r.set(v128.min(v128.max(x, all(least)), all(most))),
    rounded.set(multiplyAdd(r, all(Math.LOG2E), all(ROUNDER + EXPONENT_BIAS))),
    n.set(v128.sub(rounded, all(ROUNDER + EXPONENT_BIAS))),
    r.set(multiplyAdd(n, all(-LN2_LOW), multiplyAdd(n, all(-LN2_HIGH), r))),
  ];
  const series = (): Code => polynomial(TAYLOR, r);
  const power = i32x4.shiftLeft(rounded, 23);
  // At these limits 2^n has the bits of 0 and of infinity.
  const exp = (x: Code): Code => [split(x, -88, 89), v128.mul(multiplyAdd(series(), r, all(1)), power)];
  return {
    exp,
    abs: v128.abs,
    sqrt: v128.sqrt,
    reciprocal: (x) => v128.div(all(1), x),
    sigmoid: (x) => [
      split(v128.neg(x), -80),
      v128.div(all(1), multiplyAdd(multiplyAdd(series(), r, all(1)), power, all(1))),
    ],
    // From e^2x − 1, in which nothing cancels near 0.
    tanh: (x) => [
      split(v128.add(x, x), -80),
      r.set(multiplyAdd(v128.mul(series(), r), power, v128.sub(power, all(1)))),
      v128.div(r, v128.add(r, all(2))),
    ],
    // The power is kept less 1, for the same reason.
    erf: (x) => [
      r.set(v128.min(v128.abs(x), all(4))),
      r.set(v128.mul(polynomial(ERF, r), r)),
      several(4, () => r.set(v128.mul(r, v128.add(r, all(2))))),
      v128.or(v128.div(r, v128.add(r, all(1))), v128.and(x, words(...several(4, () => 1 << 31)))),
    ],
    // max(x, 0) + ln(1 + t) for t = e^−|x|, and ln(1 + t) = 2 atanh(t / (2 + t)).
    softplus: (x) => [
      r.set(exp(v128.neg(v128.abs(x)))),
      r.set(v128.div(r, v128.add(r, all(2)))),
      n.set(v128.mul(r, r)),
      multiplyAdd(v128.add(r, r), polynomial(ATANH, n), v128.max(x, v128.zero)),
    ],
  };
}
