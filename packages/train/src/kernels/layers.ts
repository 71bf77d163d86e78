// A dense layer, forwards and backwards.
import { type Code, i32x4, type Local, several, times, v128 } from '@inferloom/compiler/wasm/assembler/code';
import { curvesOf } from '@inferloom/compiler/wasm/kernels/curves';
import type { Context } from '@inferloom/compiler/wasm/kernels/kernel';
import type { Activation } from '../settings';
import type { Layout, PlacedLayer } from './layout';
import { type Finish, weightsByLines } from './products';

/** A linear congruential generator, with the constants of Numerical Recipes. Only its high bits matter here. */
const [MULTIPLIER, INCREMENT] = [1_664_525, 1_013_904_223];

interface Curve {
  of(x: Local): Code;
  /** From the curve's value. */
  slope(y: Local): Code;
}

function curveOf(context: Context, activation: Activation): Curve {
  const { tanh, sigmoid } = curvesOf(context);
  const one = context.all(1);
  const curves: Record<Activation, Curve> = {
    relu: { of: (x) => v128.max(x, v128.zero), slope: (y) => v128.and(v128.less(v128.zero, y), one) },
    tanh: { of: tanh, slope: (y) => v128.sub(one, v128.mul(y, y)) },
    sigmoid: { of: sigmoid, slope: (y) => v128.mul(y, v128.sub(one, y)) },
  };
  return curves[activation];
}

function product(context: Context, { line }: Layout, layer: PlacedLayer, finish: Finish): Code {
  const depth = layer.inputs + 1;
  const matrix = { weights: layer.weights, units: layer.outputs, unitStep: depth * 4, depth, depthStep: 4 };
  return weightsByLines(context, line, { ...matrix, lines: layer.input }, finish);
}

/** For the last layer, and for any when no gradient is wanted. */
export function forward(context: Context, layout: Layout, layer: PlacedLayer, activation?: Activation): Code {
  const curve = activation && curveOf(context, activation);
  return product(context, layout, layer, (sums, at, offset) =>
    v128.store(at, layer.output + offset, curve ? curve.of(sums) : sums),
  );
}

/** Drops units, and keeps the slopes for `backward`. */
export function forwardInTraining(
  context: Context,
  layout: Layout,
  layer: PlacedLayer,
  { activation, dropout }: { activation: Activation; dropout: number },
): Code {
  const { all, words, vector } = context;
  const curve = curveOf(context, activation);
  const [bits, kept] = several(2, vector);
  const four = (word: number): Code => words(...times(4, () => word));
  const draw = [
    bits.set(i32x4.add(i32x4.mul(v128.load(layout.seeds), four(MULTIPLIER)), four(INCREMENT))),
    v128.store(layout.seeds, 0, bits),
    kept.set(v128.and(v128.less(all((dropout - 0.5) * 2 ** 32), v128.fromInts(bits)), all(1 / (1 - dropout)))),
  ];
  const dropped = (value: Code): Code => (dropout > 0 ? v128.mul(value, kept) : value);
  return product(context, layout, layer, (sums, at, offset) => [
    [sums.set(curve.of(sums)), dropout > 0 ? draw : []],
    v128.store(at, layer.output + offset, dropped(sums)),
    v128.store(at, layer.deltas + offset, dropped(curve.slope(sums))),
  ]);
}

/** Turns a hidden layer's slopes into its deltas, from those of the layer after it. */
export function backward(context: Context, { line }: Layout, layer: PlacedLayer, next: PlacedLayer): Code {
  const matrix = { weights: next.weights, units: next.inputs, unitStep: 4, depth: next.outputs };
  const transposed = { ...matrix, depthStep: (next.inputs + 1) * 4, lines: next.deltas };
  return weightsByLines(context, line, transposed, (sums, at, offset) =>
    v128.store(at, layer.deltas + offset, v128.mul(sums, v128.load(at, layer.deltas + offset))),
  );
}
