import { roundUp } from '@inferloom/compiler/wasm/layers';
import { classWeightsOf } from './class-weights';
import type { Examples } from './encode';
import type { Encoding } from './encoding';
import { ratesOf } from './kernels/adam';
import { layoutOf, type PlacedLayer, TILE_ROWS } from './kernels/layout';
import { linkKernels } from './kernels/link';
import { emptyTotals, type Totals } from './metrics';
import { layersOf, type State } from './network';
import { seedOf } from './random';
import type { Settings } from './settings';
import { diverged } from './stopping';

/** A network's compiled kernels. It keeps nothing from one call to the next, and changes none of its arguments. */
export interface Trainer {
  /**
   * Takes a step for each `batchSize` of `rows`, which are indices of examples, in the order given. `totals` are of each
   * batch before its step. `seed` is for dropout. It throws if the loss or a weight is no longer finite.
   */
  train(
    state: State,
    examples: Examples,
    rows: Uint32Array,
    pass: { seed: number; learningRate: number },
  ): { state: State; totals: Totals };
  evaluate(weights: Float32Array, examples: Examples, rows: Uint32Array): Totals;
  /** The last layer's outputs for each row of `features`, before any softmax. */
  score(weights: Float32Array, features: Float32Array): Float32Array;
}

/** In Node 20, call `enableRelaxedSimd` of compiler/node first, for fused multiply-adds. */
export function createTrainer(encoding: Encoding, settings: Settings): Trainer {
  const { width, target } = encoding;
  const { batchSize } = settings;
  const classWeights = classWeightsOf(target, settings.classWeights);
  const layout = layoutOf(layersOf(encoding, settings), batchSize);
  const kernels = linkKernels(layout, target.task, settings);
  const line = layout.line / 4;
  const floats = (address: number, length = line): Float32Array => new Float32Array(kernels.memory, address, length);
  for (const { input, inputs } of layout.layers) floats(input + inputs * layout.line).fill(1);
  const input = floats((layout.layers[0] as PlacedLayer).input, width * line);
  const [weights, means, squares] = [layout.weights, layout.means, layout.squares].map((address) =>
    floats(address, layout.weightCount),
  ) as [Float32Array, Float32Array, Float32Array];
  const [targets, shares, rates] = [floats(layout.targets), floats(layout.shares), floats(layout.rates, 3)];
  const [predictions, margins, sums] = [floats(layout.predictions), floats(layout.margins), floats(layout.sums)];
  const seeds = new Int32Array(kernels.memory, layout.seeds, 4);

  const weightOf = (examples: Examples, row: number): number =>
    (classWeights?.[examples.targets[row] as number] ?? 1) * (examples.weights?.[row] ?? 1);

  /** The last tile is filled up with copies of the last row, which have no share in the loss. */
  function load(examples: Examples, rows: Uint32Array): void {
    const { features } = examples;
    const count = rows.length;
    const filled = roundUp(count, TILE_ROWS);
    // Shuffled rows miss the cache. In a loop this short, the processor waits for many of them at once.
    for (let place = 0; place < filled; place++) {
      const row = rows[Math.min(place, count - 1)] as number;
      targets[place] = examples.targets[row] as number;
      input[place] = features[row * width] as number;
      input[place + (width - 1) * line] = features[(row + 1) * width - 1] as number;
    }
    for (let place = 0; place < filled; place++) {
      const row = rows[Math.min(place, count - 1)] as number;
      shares[place] = place < count ? weightOf(examples, row) / count : 0;
      for (let from = row * width, end = from + width, to = place; from < end; from++, to += line)
        input[to] = features[from] as number;
    }
  }

  function addRows(totals: Totals, examples: Examples, rows: Uint32Array): void {
    totals.rows += rows.length;
    for (let row = 0; row < rows.length; row++) {
      const [own, predicted] = [targets[row] as number, predictions[row] as number];
      const weight = weightOf(examples, rows[row] as number);
      totals.weight += weight;
      if (target.task === 'regression') {
        totals.loss += weight * (predicted - own) ** 2;
        totals.error += weight * Math.abs(predicted - own);
        totals.targets += weight * own;
        totals.squares += weight * own * own;
        continue;
      }
      totals.loss += weight * (Math.log(sums[row] as number) - (margins[row] as number));
      (totals.actual[own] as number)++;
      (totals.predicted[predicted] as number)++;
      if (own === predicted) (totals.correct[own] as number)++;
    }
  }

  function inBatches(examples: Examples, rows: Uint32Array, run: (count: number) => void): Totals {
    const totals = emptyTotals(target);
    for (let from = 0; from < rows.length; from += batchSize) {
      const batch = rows.subarray(from, from + batchSize);
      load(examples, batch);
      run(batch.length);
      addRows(totals, examples, batch);
    }
    return totals;
  }

  return {
    train(state, examples, rows, { seed, learningRate }) {
      weights.set(state.weights);
      means.set(state.means);
      squares.set(state.squares);
      let { steps } = state;
      seeds.set([0, 1, 2, 3].map((lane) => seedOf(seed, steps, lane)));
      const totals = inBatches(examples, rows, (count) => {
        rates.set(ratesOf(settings, learningRate, ++steps));
        kernels.step(count);
      });
      if (!Number.isFinite(totals.loss)) throw diverged(totals.loss, learningRate);
      if (!weights.every(Number.isFinite)) throw diverged(Number.NaN, learningRate);
      return { state: { weights: weights.slice(), means: means.slice(), squares: squares.slice(), steps }, totals };
    },
    evaluate(given, examples, rows) {
      weights.set(given);
      return inBatches(examples, rows, kernels.predict);
    },
    score(given, features) {
      weights.set(given);
      const { output, outputs } = layout.layers.at(-1) as PlacedLayer;
      const [lines, count] = [floats(output, outputs * line), features.length / width];
      const scores = new Float32Array(count * outputs);
      const rows = new Uint32Array(count).map((_, row) => row);
      let at = 0;
      inBatches({ features, targets: new Float32Array(count) }, rows, (size) => {
        kernels.predict(size);
        for (let row = 0; row < size; row++)
          for (let unit = 0; unit < outputs; unit++) scores[at++] = lines[unit * line + row] as number;
      });
      return scores;
    },
  };
}
