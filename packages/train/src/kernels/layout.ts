// Where a step's numbers lie in WASM memory.
//
// A batch is transposed: a line holds one unit's value for each row, so a vector is four rows. Every kernel, the softmax
// too, then works on whole vectors whatever the layers' widths, and the weights need no packing or padding.
import { roundUp } from '@inferloom/compiler/wasm/layers';
import { CACHE_LINE } from '@inferloom/compiler/wasm/memory';
import { endOf, type Layer } from '../network';

/** The rows in a tile of a product. */
export const TILE_ROWS = 8;

/** All but the counts are addresses. */
export interface PlacedLayer {
  inputs: number;
  outputs: number;
  weights: number;
  gradients: number;
  /** A line for each input, and a line of ones for the bias. */
  input: number;
  output: number;
  /** The loss's gradient by each output, before its activation. A hidden layer first leaves its slopes here. */
  deltas: number;
}

export interface Layout {
  layers: PlacedLayer[];
  /** The bytes from one line to the next. */
  line: number;
  weightCount: number;
  weights: number;
  gradients: number;
  means: number;
  squares: number;
  /** Three floats that change with each step of Adam. */
  rates: number;
  /** Four words, for dropout. */
  seeds: number;
  /** Each of these is one line. `shares` are the rows' weights in the batch's loss. */
  targets: number;
  shares: number;
  predictions: number;
  /** The probability of the row's own class is `exp(margin) / sum`. */
  margins: number;
  sums: number;
  end: number;
}

export function layoutOf(layers: Layer[], batchSize: number): Layout {
  // Not from 0, since a kernel takes that for no call.
  let end = CACHE_LINE;
  const take = (bytes: number): number => {
    const at = end;
    end += roundUp(bytes, CACHE_LINE);
    return at;
  };
  // An odd number of cache lines, or a column of lines would share a few sets of the cache.
  const line = (Math.ceil((batchSize * 4) / CACHE_LINE) | 1) * CACHE_LINE;
  const weightCount = endOf(layers.at(-1) as Layer);
  const [weights, gradients] = [take(weightCount * 4), take(weightCount * 4)];
  let input = take(((layers[0] as Layer).inputs + 1) * line);
  const placed = layers.map(({ inputs, outputs, offset }): PlacedLayer => {
    const own = { weights: weights + offset * 4, gradients: gradients + offset * 4, input };
    input = take((outputs + 1) * line);
    return { inputs, outputs, ...own, output: input, deltas: take(outputs * line) };
  });
  const adam = { means: take(weightCount * 4), squares: take(weightCount * 4), rates: take(12) };
  const rows = { targets: take(line), shares: take(line) };
  const results = { predictions: take(line), margins: take(line), sums: take(line) };
  return { layers: placed, line, weightCount, weights, gradients, ...adam, ...rows, ...results, seeds: take(16), end };
}
