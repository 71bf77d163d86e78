import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createTrainer, initialState, layersOf, meanLoss, randomOf, settingsOf } from '../src/index';
import RECORDED from './recorded.json';
import './support';

const first = (count) => Uint32Array.from({ length: count }, (_, row) => row);

function networkOf(width, classes, given) {
  const labels = Array.from({ length: classes }, (_, index) => String(index));
  const target =
    classes > 1
      ? { task: 'classification', labels, counts: labels.map(() => 1) }
      : { task: 'regression', mean: 0, deviation: 1 };
  const [encoding, settings] = [{ width, target }, settingsOf(given, 100)];
  return { encoding, settings, trainer: createTrainer(encoding, settings), state: initialState(encoding, settings) };
}

/** After one step, Adam's mean is the gradient times 1 − beta1. */
function stepOf({ trainer, settings, state }, examples, rows, seed = 0) {
  const done = trainer.train(state, examples, first(rows), { seed, learningRate: settings.learningRate });
  return { ...done, gradients: Array.from(done.state.means, (mean) => mean / (1 - settings.beta1)) };
}

const near = (values, digits) => values.map((value) => expect.closeTo(value, digits));

test.for(RECORDED)("$activation, $task: the loss, the gradients and two steps are PyTorch's", (recorded) => {
  const isClasses = recorded.task === 'classification';
  const network = networkOf(3, isClasses ? 3 : 1, {
    ...{ hidden: [6, 3], activation: recorded.activation, batchSize: 11 },
    ...{ learningRate: 0.02, beta1: 0.8, beta2: 0.95, epsilon: 1e-3, weightDecay: 0.1 },
    classWeights: isClasses ? { 1: 2, 2: 3 } : undefined,
  });
  network.state.weights.set(recorded.weights);
  const examples = { features: Float32Array.from(recorded.features), targets: Float32Array.from(recorded.targets) };
  const { gradients, totals } = stepOf(network, examples, 11);
  expect(totals.loss / recorded.loss).toBeCloseTo(1, 4);
  expect(gradients).toEqual(near(recorded.gradients, 3));
  expect([...stepOf(network, examples, 21).state.weights]).toEqual(near(recorded.after, 4));
});

const CURVES = { relu: (x) => Math.max(x, 0), tanh: Math.tanh, sigmoid: (x) => 1 / (1 + Math.exp(-x)) };

/** The mean loss, in doubles. */
function lossOf({ encoding, settings }, weights, { features, targets }) {
  const losses = Array.from(targets, (target, row) => {
    const scores = layersOf(encoding, settings).reduce(
      (values, { inputs, outputs, offset }, layer) => {
        const given = [...(layer > 0 ? values.map(CURVES[settings.activation]) : values), 1];
        const dot = (_, unit) => given.reduce((sum, x, i) => sum + x * weights[offset + unit * (inputs + 1) + i], 0);
        return Array.from({ length: outputs }, dot);
      },
      [...features.subarray(row * encoding.width, (row + 1) * encoding.width)],
    );
    if (scores.length === 1) return (scores[0] - target) ** 2;
    return Math.log(scores.reduce((sum, score) => sum + Math.exp(score), 0)) - scores[target];
  });
  return losses.reduce((sum, loss) => sum + loss) / losses.length;
}

function examplesOf(rows, width, classes, random) {
  return {
    features: Float32Array.from({ length: rows * width }, () => 4 * random() - 2),
    targets: Float32Array.from({ length: rows }, () => (classes > 1 ? Math.floor(random() * classes) : random())),
  };
}

test('for any shape of network and batch, the gradients agree with finite differences', () => {
  const size = (max) => fc.integer({ min: 1, max });
  const cases = fc.record({
    ...{ width: size(13), classes: size(7), rows: size(19), spare: fc.nat(20), seed: fc.nat() },
    hidden: fc.array(size(13), { maxLength: 3 }),
    activation: fc.constantFrom('relu', 'tanh', 'sigmoid'),
  });
  const holds = ({ width, classes, rows, spare, ...given }) => {
    const network = networkOf(width, classes, { ...given, batchSize: rows + spare });
    const random = randomOf(given.seed + 1);
    // An earlier, larger batch leaves its rows in memory.
    stepOf(network, examplesOf(rows + spare, width, classes, random), rows + spare);
    const examples = examplesOf(rows, width, classes, random);
    const { weights } = network.state;
    const loss = lossOf(network, weights, examples);
    expect(meanLoss(network.trainer.evaluate(weights, examples, first(rows)))).toBeCloseTo(loss, 4);
    const { gradients } = stepOf(network, examples, rows);
    for (let turn = 0; turn < 4; turn++) {
      const direction = gradients.map(() => random() - 0.5);
      const moved = Array.from(weights, (weight, i) => weight + 1e-7 * direction[i]);
      const slope = gradients.reduce((sum, gradient, i) => sum + gradient * direction[i], 0);
      expect(slope).toBeCloseTo((lossOf(network, moved, examples) - loss) / 1e-7, 3);
    }
  };
  fc.assert(fc.property(cases, holds), { seed: 22, numRuns: 30 });
});

test('dropout drops its share of the units, scales the rest, and is off in evaluation', () => {
  const units = 4000;
  const network = networkOf(1, 1, { hidden: [units], dropout: 0.3, batchSize: 1 });
  // Every hidden unit is 1, and the output is their mean.
  network.state.weights
    .fill(0.5)
    .fill(1 / units, 2 * units)
    .fill(0, -1);
  const examples = { features: Float32Array.of(1), targets: Float32Array.of(0) };
  expect(network.trainer.evaluate(network.state.weights, examples, first(1)).loss).toBeCloseTo(1, 3);
  const masks = [];
  for (const seed of [1, 2]) {
    const { gradients, totals } = stepOf(network, examples, 1, seed);
    const kept = gradients.slice(2 * units, -1).map((gradient) => gradient !== 0);
    const output = kept.filter(Boolean).length / units / 0.7;
    expect(output).toBeCloseTo(1, 1);
    expect(totals.loss).toBeCloseTo(output ** 2, 3);
    // A unit's bias has a gradient just where the unit was kept.
    const scaled = kept.map((_, unit) => Math.round(((gradients[2 * unit + 1] * units * 0.7) / (2 * output)) * 100));
    expect(scaled).toEqual(kept.map((isKept) => (isKept ? 100 : 0)));
    masks.push(kept);
  }
  expect(masks[0]).not.toEqual(masks[1]);
});
