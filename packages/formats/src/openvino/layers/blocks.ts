import { batchToSpace, eachLength, rearrange, spaceToBatch } from '@inferloom/graph/build/blocks';
import { divide, multiply } from '@inferloom/graph/build/elementwise';
import { numbersIn, ofRank } from '@inferloom/graph/build/known';
import { lengthsOf, shapeFrom } from '@inferloom/graph/build/move';
import { shapeOf } from '@inferloom/graph/build/reshape';
import { pad, slice } from '@inferloom/graph/build/slice';
import type { Value } from '@inferloom/graph/build/value';
import { invalid } from '@inferloom/graph/errors';
import { axisIn, count } from '@inferloom/graph/ops/dims';
import type { Operands, Translator, Translators } from './operands';

const image = (x: Value) => eachLength(ofRank(x, 4)) as [Value, Value, Value, Value];
const positive = (size = 0): number => (size > 0 ? size : invalid(`${size} is not the size of a block`));

function blockOf({ attributes }: Operands): [size: number, blocksFirst: boolean] {
  const mode = attributes.choice('mode', ['blocks_first', 'depth_first']);
  return [positive(attributes.integer('block_size', 1)), mode === 'blocks_first'];
}

const depthToSpace: Translator = (operands) => {
  const [size, blocksFirst] = blockOf(operands);
  const [batch, channels, height, width] = image(operands.input());
  const depth = divide(channels, size * size);
  return rearrange(
    operands.input(),
    [batch, ...(blocksFirst ? [size, size, depth] : [depth, size, size]), height, width],
    blocksFirst ? [0, 3, 4, 1, 5, 2] : [0, 1, 4, 2, 5, 3],
    [batch, depth, multiply(height, size), multiply(width, size)],
  );
};

const spaceToDepth: Translator = (operands) => {
  const [size, blocksFirst] = blockOf(operands);
  const [batch, channels, height, width] = image(operands.input());
  const [rows, columns] = [divide(height, size), divide(width, size)];
  return rearrange(
    operands.input(),
    [batch, channels, rows, size, columns, size],
    blocksFirst ? [0, 3, 5, 1, 2, 4] : [0, 1, 3, 5, 2, 4],
    [batch, multiply(channels, size * size), rows, columns],
  );
};

/** Darknet reads the map as if it had fewer channels and a larger size, and trained weights depend on that. */
const reorgYolo: Translator = ({ attributes, input }) => {
  const size = positive(attributes.integers('stride')[0]);
  const [batch, channels, height, width] = image(input());
  return rearrange(
    input(),
    [batch, divide(channels, size * size), height, size, width, size],
    [0, 3, 5, 1, 2, 4],
    [batch, multiply(channels, size * size), divide(height, size), divide(width, size)],
  );
};

const shuffleChannels: Translator = ({ attributes, input }) => {
  const x = input();
  const [axis, groups] = [
    axisIn(x.shape.length, attributes.integer('axis', 1)),
    positive(attributes.integer('group', 1)),
  ];
  const parts = (eachLength(x) as (Value | number)[]).toSpliced(axis, 1, groups, divide(lengthsOf(x, axis), groups));
  return rearrange(x, parts, count(parts.length).toSpliced(axis, 2, axis + 1, axis), [shapeOf(x)]);
};

function blocksOf({ input }: Operands): number[] {
  const blocks = numbersIn(input(1), 'a block').map(positive);
  return blocks.length === input().shape.length ? blocks.slice(1) : invalid(`[${blocks}] is not its block`);
}

const toBatch: Translator = (operands) => {
  const { input } = operands;
  return spaceToBatch(pad(input(), shapeFrom(input(2), input(3))), blocksOf(operands));
};

const fromBatch: Translator = (operands) => {
  const { input } = operands;
  const whole = batchToSpace(input(), blocksOf(operands));
  const ends = numbersIn(input(3), 'a crop');
  const cuts = numbersIn(input(2), 'a crop').map((start, axis) => ({
    axis,
    start,
    end: -(ends[axis] ?? 0) || undefined,
  }));
  return slice(whole, cuts);
};

export const BLOCKS: Translators = {
  DepthToSpace: depthToSpace,
  SpaceToDepth: spaceToDepth,
  ReorgYolo: reorgYolo,
  ShuffleChannels: shuffleChannels,
  SpaceToBatch: toBatch,
  BatchToSpace: fromBatch,
};
