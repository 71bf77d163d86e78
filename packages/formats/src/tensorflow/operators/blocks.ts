// Operators that move blocks of pixels to the batch or the channels, and back.
import { batchToSpace, spaceToBatch } from '@inferloom/graph/build/blocks';
import { multiply } from '@inferloom/graph/build/elementwise';
import { lengthOf, numbersIn, ofRank } from '@inferloom/graph/build/known';
import { concat, expand } from '@inferloom/graph/build/move';
import type { Value } from '@inferloom/graph/build/value';
import { emit, integers, scalar } from '@inferloom/graph/build/value';
import { invalid } from '@inferloom/graph/errors';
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

const blocksOf = ({ input }: Operands): number[] => checked(numbersIn(input(1), 'a block'));

function regroup(op: 'DepthToSpace' | 'SpaceToDepth', { input, attributes }: Operands): Value {
  const [blocksize] = checked([attributes.integer('block_size')]) as [number];
  return inLayout(attributes, ofRank(input(), 4), (planes) => emit(op, [planes], { blocksize }));
}

export const BLOCKS: Operators = {
  SpaceToBatchND(operands) {
    const [x, pads] = [operands.input(), operands.input(2)];
    return spaceToBatch(padBy(x, allPairs(x, pads)), blocksOf(operands));
  },
  BatchToSpaceND(operands) {
    const [x, crops] = [operands.input(), operands.input(2)];
    return padBy(batchToSpace(x, blocksOf(operands)), multiply(allPairs(x, crops), -1));
  },
  DepthToSpace: (operands) => regroup('DepthToSpace', operands),
  SpaceToDepth: (operands) => regroup('SpaceToDepth', operands),
};
