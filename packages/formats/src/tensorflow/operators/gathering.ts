import * as g from '@inferloom/graph/build';
import { axisIn, count, unsupported, type Value } from '@inferloom/graph/build';
import { axisAt } from '../../layer-inputs';
import { choose } from './logic';
import type { Operands, Operators } from './operands';

/** An index out of range is an error, as by default. */
function checkPolicy({ attributes }: Operands): void {
  attributes.choice('bad_indices_policy', ['', 'DEFAULT', 'ERROR'], '');
}

const gatherAlong = ({ input, attributes }: Operands, axis?: number): Value =>
  g.gatherBatched(input(), input(1), attributes.integer('batch_dims', 0), axis);

function bandPart(x: Value, below: number, above: number): Value {
  g.ofRank(x, 2, Infinity);
  const offsets = g.subtract(g.indicesAlong(x, -1), g.unsqueeze(g.indicesAlong(x, -2), [1]));
  const limit = (count: number): number => (count < 0 ? 2 ** 31 : count);
  const isInside = g.and(g.greaterEqual(offsets, -limit(below)), g.lessEqual(offsets, limit(above)));
  return choose(isInside, x, g.scalar(x.type, 0));
}

export const GATHERING: Operators = {
  Gather: (operands) => gatherAlong(operands),
  GatherV2: (operands) => gatherAlong(operands, axisAt(operands, 2)),
  GatherNd(operands) {
    checkPolicy(operands);
    return g.gatherNd(operands.input(), operands.input(1));
  },
  TensorScatterUpdate(operands) {
    checkPolicy(operands);
    const { input } = operands;
    return g.emit('ScatterND', [input(), g.cast(g.ofRank(input(1), 2, Infinity), 'int64'), input(2)]);
  },
  OneHot({ input, attributes }) {
    const axis = attributes.integer('axis', -1);
    const indices = g.unsqueeze(g.cast(input(), 'int64'), [axis]);
    return choose(g.equal(indices, g.alongAxis(g.indicesBelow(input(1)), indices, axis)), input(2), input(3));
  },
  Bucketize: ({ input, attributes }) => g.cast(g.bucketize(input(), attributes.numbers('boundaries')), 'int32'),
  DenseBincount({ input, attributes }) {
    const weights = input(2);
    if (!weights.shape.includes(0)) unsupported('a count with weights');
    return g.cast(g.bincount(input(), input(1), attributes.flag('binary_output')), weights.type);
  },
  Where: ({ input }) => g.transpose(g.emit('NonZero', [g.cast(g.ofRank(input(), 1, Infinity), 'bool')])),
  MatrixBandPart: ({ input }) => bandPart(input(), g.numberIn(input(1), 'a band'), g.numberIn(input(2), 'a band')),
  ReverseSequence({ input, attributes }) {
    const rank = input().shape.length;
    const [batch, time] = [attributes.integer('batch_dim', 0), attributes.integer('seq_dim')];
    const leading = [axisIn(rank, batch), axisIn(rank, time)];
    const perm = [...leading, ...count(rank).filter((axis) => !leading.includes(axis))];
    const operands = [g.transpose(input(), perm), g.cast(input(1), 'int64')];
    const reversed = g.emit('ReverseSequence', operands, { batch_axis: 0, time_axis: 1 });
    return g.transpose(reversed, g.inverse(perm));
  },
};
