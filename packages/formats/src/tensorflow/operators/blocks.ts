// Operators that move blocks of pixels to the batch or the channels, and back.
import { count, type Dim, mapKnown, product, quotient } from '@inferloom/graph/build/dims';
import { divide, multiply } from '@inferloom/graph/build/elementwise';
import { lengthOf, numbersIn, ofRank } from '@inferloom/graph/build/known';
import { concat, expand, lengthsOf, shapeFrom, transpose } from '@inferloom/graph/build/move';
import { invalid } from '@inferloom/graph/build/problems';
import { reshape } from '@inferloom/graph/build/reshape';
import { emit, integers, scalar, type Value } from '@inferloom/graph/build/value';
import type { Operands, Operators } from './operands';
import { padBy } from './shapes';
import { inLayout } from './windows';

function checked(blocks: number[]): number[] {
  return blocks.every((block) => block >= 1) ? blocks : invalid(`[${blocks}] is not the size of a block`);
}

/** Pairs for the axes that have blocks, with none for the batch and the rest. */
function allPairs(x: Value, pairs: Value): Value {
  const none = (axes: number): Value => expand(scalar(pairs.type, 0), integers([axes, 2]));
  return concat([none(1), pairs, none(x.shape.length - 1 - lengthOf(pairs, 0))], 0);
}

function spaceToBatch({ input }: Operands): Value {
  const blocks = checked(numbersIn(input(1), 'a block'));
  const x = padBy(input(), allPairs(input(), input(2)));
  const [axes, rest] = [count(blocks.length, 1), count(x.shape.length - 1 - blocks.length, blocks.length + 1)];
  const coarse = blocks.map((block, at) => divide(lengthsOf(x, at + 1), block));
  const cut = shapeFrom(
    lengthsOf(x, 0),
    ...coarse.flatMap((length, at) => [length, blocks[at] as number]),
    lengthsOf(x, ...rest),
  );
  const perm = [
    ...axes.map((axis) => 2 * axis),
    0,
    ...axes.map((axis) => 2 * axis - 1),
    ...rest.map((axis) => axis + blocks.length),
  ];
  const batch = multiply(lengthsOf(x, 0), product(blocks) as number);
  return reshape(transpose(reshape(x, cut, false), perm), shapeFrom(batch, ...coarse, lengthsOf(x, ...rest)), false);
}

function batchToSpace({ input }: Operands): Value {
  const [x, blocks] = [input(), checked(numbersIn(input(1), 'a block'))];
  const [axes, rest] = [count(blocks.length), count(x.shape.length - 1 - blocks.length, blocks.length + 1)];
  const batch = divide(lengthsOf(x, 0), product(blocks) as number);
  const cut = reshape(x, shapeFrom(...blocks, batch, lengthsOf(x, ...count(x.shape.length - 1, 1))), false);
  const perm = [
    blocks.length,
    ...axes.flatMap((at) => [blocks.length + 1 + at, at]),
    ...rest.map((axis) => axis + blocks.length),
  ];
  const fine = blocks.map((block, at) => multiply(lengthsOf(x, at + 1), block));
  const whole = reshape(transpose(cut, perm), shapeFrom(batch, ...fine, lengthsOf(x, ...rest)), false);
  return padBy(whole, multiply(allPairs(x, input(2)), -1));
}

function regroup(op: 'DepthToSpace' | 'SpaceToDepth', { input, attributes }: Operands): Value {
  const [block] = checked([attributes.integer('block_size')]) as [number];
  const times = (dim: Dim, factor: number): Dim => product([dim, factor]);
  const over = (dim: Dim, factor: number): Dim => quotient(dim, factor) ?? mapKnown(dim, (length) => length / factor);
  const [depth, space] = op === 'DepthToSpace' ? [over, times] : [times, over];
  return inLayout(attributes, ofRank(input(), 4), (planes) => {
    const [batch, channels, ...sides] = planes.shape as [Dim, Dim, Dim, Dim];
    const shape = [batch, depth(channels, block * block), ...sides.map((side) => space(side, block))];
    return emit(op, [planes], { blocksize: block }, { shape });
  });
}

export const BLOCKS: Operators = {
  SpaceToBatchND: spaceToBatch,
  BatchToSpaceND: batchToSpace,
  DepthToSpace: (operands) => regroup('DepthToSpace', operands),
  SpaceToDepth: (operands) => regroup('SpaceToDepth', operands),
};
