import * as g from '@inferloom/graph/build';
import { count, type Value } from '@inferloom/graph/build';
import * as m from './maths';

/** Enough for the series of the normal distribution to converge, out to where it is 1 in float64. */
const [TERMS, MAX_X] = [140, 8.3];

/** The runtime's own Sigmoid is as exact near 1, but not near 0. */
export const logistic = (x: Value): Value => m.divide(1, m.add(1, m.exp(m.negate(x))));

/** The runtime has Atan for float32 only. One Newton step from there triples the digits. */
export function atan(value: Value): Value {
  const x = m.clamp(value, -1e30, 1e30);
  const guess = m.cast(g.emit('Atan', [m.cast(x, 'float32')]));
  const [sin, cos] = [m.sin(guess), m.cos(guess)];
  return m.add(guess, m.divide(m.subtract(m.multiply(x, cos), sin), m.add(cos, m.multiply(x, sin))));
}

/** Of one column. The runtime has no Erf for float64, so this sums ½ + φ(x) (x + x³/3 + x⁵/(3·5) + …). */
export function normalCdf(value: Value): Value {
  const x = m.clamp(value, -MAX_X, MAX_X);
  const square = m.multiply(x, x);
  const factors = [1];
  for (const n of count(TERMS - 1, 1)) factors.push((factors[n - 1] as number) / (2 * n + 1));
  const series = m.times(m.power(square, m.row(count(TERMS))), m.matrix(factors, 1));
  const density = m.divide(m.exp(m.multiply(square, -0.5)), Math.sqrt(2 * Math.PI));
  return m.clamp(m.add(0.5, m.multiply(m.multiply(x, density), series)), 0, 1);
}

/** From a linear score, one column, to a probability. */
export const INVERSE_LINKS = {
  logit: logistic,
  probit: normalCdf,
  cloglog: (x: Value): Value => m.subtract(1, m.exp(m.negate(m.exp(x)))),
  loglog: (x: Value): Value => m.exp(m.negate(m.exp(m.negate(x)))),
  cauchit: (x: Value): Value => m.add(0.5, m.divide(atan(x), Math.PI)),
};

/** Through points in rising order of x, and on in a straight line past both ends. */
export function piecewise(x: Value, points: [x: number, y: number][]): Value {
  const lines = points.slice(1).map(([x1, y1], index) => {
    const [x0, y0] = points[index] as [number, number];
    return { from: x0, y: m.add(y0, m.multiply(m.divide(m.subtract(x, x0), x1 - x0), y1 - y0)) };
  });
  return lines.reduce((left, { from, y }) => ({ from, y: m.where(m.less(from, x), y, left.y) })).y;
}
