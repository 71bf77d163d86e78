import { add, apply, divide, multiply, subtract } from '@inferloom/graph/build/elementwise';
import { ofRank } from '@inferloom/graph/build/known';
import { concat, expand, lengthsOf, shapeFrom, transpose } from '@inferloom/graph/build/move';
import { sqrt, squared } from '@inferloom/graph/build/normalisation';
import { reduce } from '@inferloom/graph/build/reduce';
import { reshape, squeeze, unsqueeze } from '@inferloom/graph/build/reshape';
import { slice } from '@inferloom/graph/build/slice';
import type { Value } from '@inferloom/graph/build/value';
import { invalid } from '@inferloom/graph/errors';
import { count } from '@inferloom/graph/ops/dims';
import { anyOfRank, type Context, type LayerTranslators, resized, same, sameRank } from './kind';
import { backwards, lastStep } from './wrappers';

const OPS = { Add: 'Add', Average: 'Add', Subtract: 'Sub', Product: 'Mul', Max: 'Max' };

const withinItem = (x: Value): number[] => count(x.shape.length - 1, 1);
const reverseAxes = (x: Value): Value => transpose(x, count(x.shape.length).reverse());

function combine({ inputs, settings }: Context): Value {
  const op = settings.choice('op', Object.keys(OPS) as (keyof typeof OPS)[]);
  const all = inputs.reduce((combined, each) => apply(OPS[op], [combined, each]));
  return op === 'Average' ? divide(all, inputs.length) : all;
}

function unstack({ x, settings }: Context): Value {
  const [start, parts] = [settings.count('from'), settings.count('stackSize')];
  if (start >= parts) invalid(`there is no part ${start} among ${parts}`);
  const stacked = reshape(x, shapeFrom(parts, -1, lengthsOf(x, ...withinItem(x))));
  return squeeze(slice(stacked, [{ axis: 0, start, end: start + 1 }]), [0]);
}

function repeatInTime({ x, settings, fed }: Context): Value {
  const name = settings.text('inputName');
  const sequence = ofRank(fed.get(name) ?? invalid(`there is no input "${name}"`), 3);
  return expand(unsqueeze(ofRank(x, 2), [2]), shapeFrom(1, 1, lengthsOf(sequence, 2)));
}

export const VERTICES: LayerTranslators = {
  MergeVertex: {
    inputShapes: sameRank,
    build: ({ inputs, settings }) => concat(inputs, settings.number('mergeAxis', 1)),
  },
  ElementWiseVertex: { inputShapes: sameRank, build: combine },
  SubsetVertex: {
    inputShapes: sameRank,
    build: ({ x, settings }) => slice(x, [{ axis: 1, start: settings.count('from'), end: settings.count('to') + 1 }]),
  },
  ScaleVertex: { inputShapes: same, build: ({ x, settings }) => multiply(x, settings.number('scaleFactor')) },
  ShiftVertex: { inputShapes: same, build: ({ x, settings }) => add(x, settings.number('shiftFactor')) },
  StackVertex: { inputShapes: same, build: ({ inputs }) => concat(inputs, 0) },
  UnstackVertex: { inputShapes: same, build: unstack },
  ReshapeVertex: {
    inputShapes: () => [],
    build({ x, settings }) {
      const shape = settings.integers('newShape');
      if (settings.choice('reshapeOrder', ['c', 'f'], 'c') === 'c') return reshape(x, shape);
      return reverseAxes(reshape(reverseAxes(x), shape.toReversed()));
    },
  },
  L2NormalizeVertex: {
    inputShapes: same,
    build({ x, settings }) {
      const axes = settings.integers('dimension', []);
      const length = sqrt(reduce('ReduceSum', squared(x), axes.length > 0 ? axes : withinItem(x)));
      return divide(x, apply('Max', [length, settings.number('eps', 1e-8)]));
    },
  },
  L2Vertex: {
    inputShapes: () => [],
    build({ x, inputs: [, other = invalid('it needs two inputs')] }) {
      return unsqueeze(sqrt(reduce('ReduceSum', squared(subtract(x, other)), withinItem(x), false)), [1]);
    },
  },
  PoolHelperVertex: {
    inputShapes: resized(4),
    build: ({ x }) =>
      slice(
        ofRank(x, 4),
        [2, 3].map((axis) => ({ axis, start: 1 })),
      ),
  },
  LastTimeStepVertex: {
    inputShapes: (_, [after]) => [[null, after?.[1] ?? null, null]],
    build: ({ x }) => lastStep(x, 2),
  },
  ReverseTimeSeriesVertex: { inputShapes: resized(3), build: ({ x }) => backwards(ofRank(x, 3), 2) },
  DuplicateToTimeSeriesVertex: { inputShapes: () => [anyOfRank(2)], build: repeatInTime },
};
