// Each loss gives the last layer's deltas, and what the trainer needs to total the rows.
import { type Code, i32, repeat, several, v128 } from '@inferloom/compiler/wasm/assembler/code';
import { curvesOf } from '@inferloom/compiler/wasm/kernels/curves';
import type { Context } from '@inferloom/compiler/wasm/kernels/kernel';
import type { Layout, PlacedLayer } from './layout';

/** Smaller probabilities change no sum, and would lead to denormals, which are slow. */
const LEAST_MARGIN = -30;

export function crossEntropy(context: Context, layout: Layout, { output, outputs, deltas }: PlacedLayer): Code {
  const { int, vector, all } = context;
  const { exp } = curvesOf(context);
  const [row, at] = several(2, int);
  const [index, value, largest, predicted, sum, margin, share, isOther] = several(8, vector);
  const forClasses = (body: Code): Code => [
    index.set(v128.zero),
    repeat(at, row, i32.add(row, outputs * layout.line), layout.line, [
      isOther.set(v128.notEqual(index, v128.load(row, layout.targets))),
      body,
      index.set(v128.add(index, all(1))),
    ]),
  ];
  return repeat(row, 0, context.last, 16, [
    [largest.set(v128.load(row, output)), predicted.set(v128.zero), sum.set(v128.zero)],
    forClasses([
      value.set(v128.load(at, output)),
      predicted.set(v128.select(index, predicted, v128.less(largest, value))),
      largest.set(v128.strictMax(largest, value)),
    ]),
    forClasses([
      value.set(v128.sub(v128.load(at, output), largest)),
      margin.set(v128.select(margin, value, isOther)),
      value.set(exp(v128.max(value, all(LEAST_MARGIN)))),
      [v128.store(at, deltas, value), sum.set(v128.add(sum, value))],
    ]),
    share.set(v128.load(row, layout.shares)),
    forClasses([
      value.set(v128.sub(v128.div(v128.load(at, deltas), sum), v128.select(v128.zero, all(1), isOther))),
      v128.store(at, deltas, v128.mul(value, share)),
    ]),
    v128.store(row, layout.predictions, predicted),
    v128.store(row, layout.margins, margin),
    v128.store(row, layout.sums, sum),
  ]);
}

export function squaredError(context: Context, layout: Layout, { output, deltas }: PlacedLayer): Code {
  const [row, error] = [context.int(), context.vector()];
  return repeat(row, 0, context.last, 16, [
    v128.store(row, layout.predictions, v128.load(row, output)),
    error.set(v128.sub(v128.load(row, output), v128.load(row, layout.targets))),
    v128.store(row, deltas, v128.mul(v128.add(error, error), v128.load(row, layout.shares))),
  ]);
}
