import * as g from '@inferloom/graph/build';
import { count, invalid, type Value } from '@inferloom/graph/build';
import { anyOfRank, type Context, type LayerTranslators, resized, same, sameRank } from './translator';
import { lastStep } from './wrappers';

const JOINS = { Add: g.add, Average: g.add, Subtract: g.subtract, Product: g.multiply, Max: g.max };

const withinItem = (x: Value): number[] => count(x.shape.length - 1, 1);

function combine({ inputs, settings }: Context): Value {
  const op = settings.choice('op', Object.keys(JOINS) as (keyof typeof JOINS)[]);
  const all = inputs.reduce(JOINS[op]);
  return op === 'Average' ? g.divide(all, inputs.length) : all;
}

function unstack({ x, settings }: Context): Value {
  const [start, parts] = [settings.count('from'), settings.count('stackSize')];
  if (start >= parts) invalid(`there is no part ${start} among ${parts}`);
  const stacked = g.reshape(x, g.shapeFrom(parts, -1, g.lengthsFrom(x, 1)));
  return g.squeeze(g.slice(stacked, [{ axis: 0, start, end: start + 1 }]), [0]);
}

function repeatInTime({ x, settings, fed }: Context): Value {
  const name = settings.text('inputName');
  const sequence = g.ofRank(fed.get(name) ?? invalid(`there is no input "${name}"`), 3);
  return g.expand(g.unsqueeze(g.ofRank(x, 2), [2]), g.shapeFrom(1, 1, g.lengthsOf(sequence, 2)));
}

export const VERTICES: LayerTranslators = {
  MergeVertex: {
    inputShapes: sameRank,
    build: ({ inputs, settings }) => g.concat(inputs, settings.number('mergeAxis', 1)),
  },
  ElementWiseVertex: { inputShapes: sameRank, build: combine },
  SubsetVertex: {
    inputShapes: sameRank,
    build: ({ x, settings }) => g.slice(x, [{ axis: 1, start: settings.count('from'), end: settings.count('to') + 1 }]),
  },
  ScaleVertex: { inputShapes: same, build: ({ x, settings }) => g.multiply(x, settings.number('scaleFactor')) },
  ShiftVertex: { inputShapes: same, build: ({ x, settings }) => g.add(x, settings.number('shiftFactor')) },
  StackVertex: { inputShapes: same, build: ({ inputs }) => g.concat(inputs, 0) },
  UnstackVertex: { inputShapes: same, build: unstack },
  ReshapeVertex: {
    inputShapes: () => [],
    build({ x, settings }) {
      const shape = settings.integers('newShape');
      if (settings.choice('reshapeOrder', ['c', 'f'], 'c') === 'c') return g.reshape(x, shape);
      return g.transpose(g.reshape(g.transpose(x), shape.toReversed()));
    },
  },
  L2NormalizeVertex: {
    inputShapes: same,
    build({ x, settings }) {
      const axes = settings.integers('dimension', []);
      const length = g.sqrt(g.sumOfSquares(x, axes.length > 0 ? axes : withinItem(x)));
      return g.divide(x, g.max(length, settings.number('eps', 1e-8)));
    },
  },
  L2Vertex: {
    inputShapes: () => [],
    build({ x, inputs: [, other = invalid('it needs two inputs')] }) {
      return g.unsqueeze(g.sqrt(g.sumOfSquares(g.subtract(x, other), withinItem(x), false)), [1]);
    },
  },
  PoolHelperVertex: {
    inputShapes: resized(4),
    build: ({ x }) =>
      g.slice(g.ofRank(x, 4), [
        { axis: 2, start: 1 },
        { axis: 3, start: 1 },
      ]),
  },
  LastTimeStepVertex: {
    inputShapes: (_, [after]) => [[null, after?.[1] ?? null, null]],
    build: ({ x }) => lastStep(x, 2),
  },
  ReverseTimeSeriesVertex: { inputShapes: resized(3), build: ({ x }) => g.reverse(g.ofRank(x, 3), [2]) },
  DuplicateToTimeSeriesVertex: { inputShapes: () => [anyOfRank(2)], build: repeatInTime },
};
