import { bincount, bucketize } from '@inferloom/graph/build/categories';
import { apply, cast, compare, subtract } from '@inferloom/graph/build/elementwise';
import { numberIn, ofRank } from '@inferloom/graph/build/known';
import { gather, gatherNd, inverse, transpose } from '@inferloom/graph/build/move';
import { alongAxis } from '@inferloom/graph/build/normalisation';
import { unsqueeze } from '@inferloom/graph/build/reshape';
import { indicesAlong, indicesBelow } from '@inferloom/graph/build/slice';
import type { Value } from '@inferloom/graph/build/value';
import { emit, scalar } from '@inferloom/graph/build/value';
import { invalid, unsupported } from '@inferloom/graph/errors';
import { axisIn, count } from '@inferloom/graph/ops/dims';
import { choose } from './logic';
import { axisAt, type Operands, type Operators } from './operands';

/** An index out of range is an error, as by default. */
function checkPolicy({ attributes }: Operands): void {
  attributes.choice('bad_indices_policy', ['', 'DEFAULT', 'ERROR'], '');
}

function gatherAlong({ input, attributes }: Operands, given?: number): Value {
  const [x, indices, batchDims] = [input(), input(1), attributes.integer('batch_dims', 0)];
  const batch = batchDims < 0 ? batchDims + indices.shape.length : batchDims;
  const axis = axisIn(x.shape.length, given ?? batch);
  if (batch === 0) return gather(x, indices, axis);
  if (batch < 0 || batch > axis) invalid(`it has ${batch} batch axes before axis ${axis}`);
  // The axes between the batch and the one that is indexed wait behind it.
  const [leading, between] = [count(batch), count(axis - batch, batch)];
  const moved = transpose(x, [...leading, axis, ...between, ...count(x.shape.length - axis - 1, axis + 1)]);
  const picked = gatherNd(moved, unsqueeze(indices, [-1]), batch);
  const rank = indices.shape.length;
  const first = [...leading, ...count(between.length, rank), ...count(rank - batch, batch)];
  return transpose(picked, [...first, ...count(picked.shape.length - first.length, first.length)]);
}

function bandPart(x: Value, below: number, above: number): Value {
  ofRank(x, 2, Infinity);
  const offsets = subtract(indicesAlong(x, -1), unsqueeze(indicesAlong(x, -2), [1]));
  const limit = (count: number): number => (count < 0 ? 2 ** 31 : count);
  const isInside = apply('And', [
    compare('GreaterOrEqual', offsets, -limit(below)),
    compare('LessOrEqual', offsets, limit(above)),
  ]);
  return choose(isInside, x, scalar(x.type, 0));
}

export const GATHERING: Operators = {
  Gather: (operands) => gatherAlong(operands),
  GatherV2: (operands) => gatherAlong(operands, axisAt(operands, 2)),
  GatherNd(operands) {
    checkPolicy(operands);
    return gatherNd(operands.input(), operands.input(1));
  },
  TensorScatterUpdate(operands) {
    checkPolicy(operands);
    const { input } = operands;
    return emit('ScatterND', [input(), cast(ofRank(input(1), 2, Infinity), 'int64'), input(2)]);
  },
  OneHot({ input, attributes }) {
    const axis = attributes.integer('axis', -1);
    const indices = unsqueeze(cast(input(), 'int64'), [axis]);
    return choose(compare('Equal', indices, alongAxis(indicesBelow(input(1)), indices, axis)), input(2), input(3));
  },
  Bucketize: ({ input, attributes }) => cast(bucketize(input(), attributes.numbers('boundaries')), 'int32'),
  DenseBincount({ input, attributes }) {
    const weights = input(2);
    if (!weights.shape.includes(0)) unsupported('a count with weights');
    return cast(bincount(input(), input(1), attributes.flag('binary_output')), weights.type);
  },
  Where: ({ input }) => transpose(emit('NonZero', [cast(ofRank(input(), 1, Infinity), 'bool')]), [1, 0]),
  MatrixBandPart: ({ input }) => bandPart(input(), numberIn(input(1), 'a band'), numberIn(input(2), 'a band')),
  ReverseSequence({ input, attributes }) {
    const rank = input().shape.length;
    const leading = [attributes.integer('batch_dim', 0), attributes.integer('seq_dim')].map((axis) =>
      axisIn(rank, axis),
    );
    const perm = [...leading, ...count(rank).filter((axis) => !leading.includes(axis))];
    const reversed = emit('ReverseSequence', [transpose(input(), perm), cast(input(1), 'int64')], {
      batch_axis: 0,
      time_axis: 1,
    });
    return transpose(reversed, inverse(perm));
  },
};
