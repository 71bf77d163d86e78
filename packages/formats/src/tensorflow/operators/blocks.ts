// Operators that move blocks of pixels to the batch or the channels, and back.

import * as g from '@inferloom/graph/build';
import { invalid, type Value } from '@inferloom/graph/build';
import type { Operands, Operators } from './operands';
import { inLayout } from './windows';

function checked(blocks: number[]): number[] {
  return blocks.every((block) => block >= 1) ? blocks : invalid(`[${blocks}] is not the size of a block`);
}

/** Pairs for the axes that have blocks, with none for the batch and the rest. */
function allPairs(x: Value, pairs: Value): Value {
  const none = (axes: number): Value => g.expand(g.scalar(pairs.type, 0), g.integers([axes, 2]));
  return g.concat([none(1), pairs, none(x.shape.length - 1 - g.lengthOf(pairs, 0))], 0);
}

const blocksOf = ({ input }: Operands): number[] => checked(g.numbersIn(input(1), 'a block'));

function regroup(op: 'DepthToSpace' | 'SpaceToDepth', { input, attributes }: Operands): Value {
  const [blocksize] = checked([attributes.integer('block_size')]) as [number];
  return inLayout(attributes, g.ofRank(input(), 4), (planes) => g.emit(op, [planes], { blocksize }));
}

export const BLOCKS: Operators = {
  SpaceToBatchND(operands) {
    const [x, pads] = [operands.input(), operands.input(2)];
    return g.spaceToBatch(g.padPairs(x, allPairs(x, pads)), blocksOf(operands));
  },
  BatchToSpaceND(operands) {
    const [x, crops] = [operands.input(), operands.input(2)];
    return g.padPairs(g.batchToSpace(x, blocksOf(operands)), g.multiply(allPairs(x, crops), -1));
  },
  DepthToSpace: (operands) => regroup('DepthToSpace', operands),
  SpaceToDepth: (operands) => regroup('SpaceToDepth', operands),
};
