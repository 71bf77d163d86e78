// The matrix products of a step. `context.last` is the bytes of a line that the batch fills.
import { type Code, i32, type Local, repeat, several, times, v128 } from '@inferloom/compiler/wasm/assembler/code';
import type { Context } from '@inferloom/compiler/wasm/kernels/kernel';
import { tileOf } from '@inferloom/compiler/wasm/kernels/product';
import { type PlacedLayer, TILE_ROWS } from './layout';

/** Twelve sums and three operands fill the registers of x86. */
const TILE_UNITS = 6;
const UNROLLED = 4;
const TILE_BYTES = TILE_ROWS * 4;

/** Counts to `count` in tiles of `size`, and a last smaller one. */
function inTiles(counter: Local, count: number, size: number, body: (size: number) => Code): Code {
  const whole = count - (count % size);
  return [
    whole > 0 ? repeat(counter, 0, whole, size, body(size)) : [],
    whole < count ? [counter.set(whole), body(count - whole)] : [],
  ];
}

/** A matrix of weights, by the lines that start at `lines`. Steps are in bytes. */
export interface Product {
  weights: number;
  units: number;
  unitStep: number;
  depth: number;
  depthStep: number;
  lines: number;
}

/** Stores four sums. Their place in any block of lines is `at` plus `offset`. */
export type Finish = (sums: Local, at: Local, offset: number) => Code;

export function weightsByLines(context: Context, line: number, product: Product, finish: Finish): Code {
  const { units, unitStep, depth, depthStep } = product;
  const [row, unit, step, weight, from, at] = several(6, context.int);
  const multiply = (count: number): Code => {
    const tile = tileOf(context, count);
    const addLine = (index: number): Code => [
      tile.steps(1, from, (own) => [weight, own * unitStep + index * depthStep]),
      from.increase(line - TILE_BYTES),
    ];
    return [
      [weight.set(i32.add(i32.mul(unit, unitStep), product.weights)), from.set(i32.add(row, product.lines))],
      tile.start(() => v128.zero),
      inTiles(step, depth, UNROLLED, (steps) => [times(steps, addLine), weight.increase(steps * depthStep)]),
      at.set(i32.add(i32.mul(unit, line), row)),
      tile.each((sums, own, lane) => finish(sums, at, own * line + lane * 4)),
    ];
  };
  return repeat(row, 0, context.last, TILE_BYTES, inTiles(unit, units, TILE_UNITS, multiply));
}

/** A weight's gradient is the dot product of two lines. A tile is two outputs by four inputs. */
export function weightGradients(context: Context, line: number, layer: PlacedLayer): Code {
  const { int, vector, multiplyAdd } = context;
  const [input, output, values, deltas, to, end] = several(6, int);
  const [value, low, high] = several(3, vector);
  const [loaded, sums] = [times(2, vector), times(2, () => several(4, vector))];
  const width = layer.inputs + 1;
  const fold = (a: Local, b: Local): Code =>
    v128.add(v128.shuffle(a, b, [0, 4, 1, 5]), v128.shuffle(a, b, [2, 6, 3, 7]));
  const multiply = (inputs: number, outputs: number): Code => {
    const own = sums.slice(0, outputs);
    const addRows = (offset: number): Code => [
      times(outputs, (o) => (loaded[o] as Local).set(v128.load(deltas, o * line + offset))),
      times(inputs, (i) => [
        value.set(v128.load(values, i * line + offset)),
        own.map((four, o) => (four[i] as Local).set(multiplyAdd(value, loaded[o] as Local, four[i] as Local))),
      ]),
    ];
    const start = i32.add(i32.mul(input, line), layer.input);
    return [
      [deltas.set(i32.add(i32.mul(output, line), layer.deltas)), end.set(i32.add(start, context.last))],
      own.map((four) => four.map((sum) => sum.set(v128.zero))),
      repeat(values, start, end, TILE_BYTES, [addRows(0), addRows(16), deltas.increase(TILE_BYTES)]),
      to.set(i32.add(i32.mul(i32.add(i32.mul(output, width), input), 4), layer.gradients)),
      own.map(([a, b, c, d], o) => [
        [low.set(fold(a, b)), high.set(fold(c, d))],
        value.set(v128.add(v128.halves(low, high, 0), v128.halves(low, high, 1))),
        inputs === 4
          ? v128.store(to, o * width * 4, value)
          : times(inputs, (i) => v128.storeLane(to, (o * width + i) * 4, value, i)),
      ]),
    ];
  };
  return inTiles(input, width, 4, (inputs) =>
    inTiles(output, layer.outputs, 2, (outputs) => multiply(inputs, outputs)),
  );
}
