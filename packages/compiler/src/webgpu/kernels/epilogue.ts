// What every kernel does with a quad of results before it is stored or read: the layer's fused operations.

import type { Combination, Curve, Operation } from '../../program/kernels';
import type { GpuLayer } from '../layers';
import type { Writer } from './writer';

/** Some drivers give NaN where a power overflows, so the arguments are bounded. */
export const CURVES = /* wgsl */ `
  fn sigmoid(x: vec4f) -> vec4f { return 1 / (1 + exp(min(-x, vec4f(80)))); }
  // Near 0, where the driver's own loses its digits, it takes the series.
  fn boundedTanh(x: vec4f) -> vec4f {
    let bounded = clamp(x, vec4f(-10), vec4f(10));
    let square = bounded * bounded;
    return select(tanh(bounded), x * (1 + square * (-1.0 / 3 + square * (2.0 / 15))), square < vec4f(0.01));
  }
  // Formula 7.1.26 of Abramowitz and Stegun's handbook.
  fn erf(x: vec4f) -> vec4f {
    let size = min(abs(x), vec4f(5));
    let t = 1 / (1 + 0.3275911 * size);
    let series = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
    return sign(x) * (1 - series * exp(-size * size));
  }
  fn softplus(x: vec4f) -> vec4f {
    let t = exp(-min(abs(x), vec4f(100)));
    return max(x, vec4f()) + select(log(1 + t), t * (1 - t * (0.5 - t / 3)), t < vec4f(0.02));
  }
  fn reciprocal(x: vec4f) -> vec4f { return 1 / x; }`;

const nameOf = (curve: Curve): string => (curve === 'tanh' ? 'boundedTanh' : curve);

const combined = (by: Combination, a: string, b: string): string =>
  by === 'add' ? `${a} + ${b}` : by === 'mul' ? `${a} * ${b}` : `${by}(${a}, ${b})`;

/** Gives WGSL for the finished quad. */
export type Finish = (value: string, at: string, quad: string) => string;

/** It does `first` before the layer's own. `readOther` takes the place of the plain reader of the layer's second operand. */
export function epilogue(
  writer: Writer,
  { epilogue: operations, other, output }: GpuLayer,
  first: Operation[] = [],
  readOther = other && writer.read(other),
): Finish {
  let forks = 0;
  const own = (values: Float32Array): string => writer.constant(values)('quad');
  const applyAll = (list: Operation[], x: string): string => list.map((each) => apply(each, x)).join('\n');

  function apply(operation: Operation, x: string): string {
    switch (operation.kind) {
      case 'affine':
        return `${x} = ${x} * ${own(operation.scale)} + ${own(operation.shift)};`;
      case 'clip': {
        const limits = writer.floats([operation.least, operation.most]);
        const raised = operation.least === -Infinity ? x : `max(${x}, ${limits}.xxxx)`;
        return `${x} = ${operation.most === Infinity ? raised : `min(${raised}, ${limits}.yyyy)`};`;
      }
      case 'prelu':
        return `${x} = select(${x}, ${x} * ${own(operation.slopes)}, ${x} < vec4f());`;
      case 'curve':
        return `${x} = ${nameOf(operation.curve)}(${x});`;
      case 'combine':
        return `${x} = ${combined(operation.by, x, readOther?.('at', 'quad') as string)};`;
      case 'fork': {
        const side = `side${forks++}`;
        const sides = [applyAll(operation.left, x), applyAll(operation.right, side)];
        return `var ${side} = ${x};\n${sides.join('\n')}\n${x} = ${combined(operation.by, x, side)};`;
      }
      case 'round': {
        const grid = writer.floats([operation.scale, operation.least, operation.most]);
        return `${x} = clamp(round(${x} / ${grid}.x), ${grid}.yyyy, ${grid}.zzzz) * ${grid}.x;`;
      }
    }
  }

  const lines = [applyAll([...first, ...operations], 'x')];
  if (output.channels % 4) lines.push(`x = select(vec4f(), x, lanesBelow(${writer.ints([output.channels])}.x, quad));`);
  if (lines.join('') === '') return (value) => value;
  return writer.define('value: vec4f, at: vec3i, quad: i32', 'vec4f', `var x = value;\n${lines.join('\n')}\nreturn x;`);
}
