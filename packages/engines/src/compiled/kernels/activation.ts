import type { Activation } from '../network';
import { type Code, type Local, v128 } from '../wasm/code';
import type { Context } from './kernel';

export const slopesOf = (activation?: Activation): Float32Array | undefined =>
  activation?.kind === 'prelu' ? activation.slopes : undefined;

/** The value of the activation of `x`. `slopes` loads PReLU's slopes for those channels. */
export function activate(context: Context, activation: Activation | undefined, x: Local, slopes: Code): Code {
  const zero = v128.all(0);
  switch (activation?.kind) {
    case undefined:
      return x;
    case 'relu':
      return v128.max(x, zero);
    case 'clip':
      return v128.min(v128.max(x, v128.all(activation.least)), v128.all(activation.most));
    case 'prelu':
      return context.multiplyAdd(v128.min(x, zero), slopes, v128.max(x, zero));
    case 'sigmoid':
      return v128.div(v128.all(1), v128.add(exponential(context, v128.sub(zero, x)), v128.all(1)));
  }
}

/** Adding this rounds a float to a whole number, and leaves that number's biased exponent in the low bits. */
const ROUNDER = 1.5 * 2 ** 23 + 127;
/** ln 2 in two parts, the first short enough to multiply exactly. */
const [LN2_HIGH, LN2_LOW] = [0.693359375, Math.LN2 - 0.693359375];
const TAYLOR = [1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1, 1];

/** e^x as 2^n × e^r, with r small enough for a short series. Good to about one part in five million. */
function exponential({ vector, multiplyAdd }: Context, x: Code): Code {
  const [r, rounded, n] = [vector(), vector(), vector()];
  const series = TAYLOR.map(v128.all).reduce((sum, coefficient) => multiplyAdd(sum, r, coefficient));
  return [
    r.set(v128.min(v128.max(x, v128.all(-80)), v128.all(80))),
    rounded.set(multiplyAdd(r, v128.all(Math.LOG2E), v128.all(ROUNDER))),
    n.set(v128.sub(rounded, v128.all(ROUNDER))),
    r.set(multiplyAdd(n, v128.all(-LN2_LOW), multiplyAdd(n, v128.all(-LN2_HIGH), r))),
    v128.mul(series, v128.shiftLeft(rounded, 23)),
  ];
}
