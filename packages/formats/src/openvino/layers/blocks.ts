import { axisIn, count } from '@inferloom/graph/build/dims';
import { divide, multiply } from '@inferloom/graph/build/elementwise';
import { numbersIn, ofRank } from '@inferloom/graph/build/known';
import { lengthsOf, shapeFrom, transpose } from '@inferloom/graph/build/move';
import { invalid } from '@inferloom/graph/build/problems';
import { reshape, shapeOf } from '@inferloom/graph/build/reshape';
import { pad, slice } from '@inferloom/graph/build/slice';
import type { Value } from '@inferloom/graph/build/value';
import type { Operands, Translator, Translators } from './operands';

type Length = Value | number;

/** Every layer here splits axes, reorders the parts and merges them again. */
function rearrange(x: Value, parts: Length[], order: number[], result: Length[]): Value {
  return reshape(transpose(reshape(x, shapeFrom(...parts), false), order), shapeFrom(...result), false);
}

const lengths = (x: Value): Value[] => x.shape.map((_, axis) => lengthsOf(x, axis));
const picture = (x: Value) => lengths(ofRank(x, 4)) as [Value, Value, Value, Value];
const positive = (size = 0): number => (size > 0 ? size : invalid(`${size} is not the size of a block`));

function blockOf({ attributes }: Operands): [size: number, blocksFirst: boolean] {
  const mode = attributes.choice('mode', ['blocks_first', 'depth_first']);
  return [positive(attributes.integer('block_size', 1)), mode === 'blocks_first'];
}

const depthToSpace: Translator = (operands) => {
  const [size, blocksFirst] = blockOf(operands);
  const [batch, channels, height, width] = picture(operands.input());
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
  const [batch, channels, height, width] = picture(operands.input());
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
  const [batch, channels, height, width] = picture(input());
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
  const parts = (lengths(x) as Length[]).toSpliced(axis, 1, groups, divide(lengthsOf(x, axis), groups));
  return rearrange(x, parts, count(parts.length).toSpliced(axis, 2, axis + 1, axis), [shapeOf(x)]);
};

function blocksOf({ input }: Operands): number[] {
  const blocks = numbersIn(input(1), 'a block').map(positive);
  return blocks.length === input().shape.length ? blocks.slice(1) : invalid(`[${blocks}] is not its block`);
}

const spaceToBatch: Translator = (operands) => {
  const { input } = operands;
  const [blocks, x] = [blocksOf(operands), pad(input(), shapeFrom(input(2), input(3)))];
  const [batch, ...rest] = lengths(x) as [Value, ...Value[]];
  const reduced = rest.map((length, axis) => divide(length, blocks[axis] as number));
  return rearrange(
    x,
    [batch, ...reduced.flatMap((length, axis) => [length, blocks[axis] as number])],
    [...blocks.map((_, axis) => 2 * axis + 2), 0, ...blocks.map((_, axis) => 2 * axis + 1)],
    [blocks.reduce<Value>(multiply, batch), ...reduced],
  );
};

const batchToSpace: Translator = (operands) => {
  const { input } = operands;
  const blocks = blocksOf(operands);
  const [stacked, ...rest] = lengths(input()) as [Value, ...Value[]];
  const batch = blocks.reduce<Value>(divide, stacked);
  const whole = rearrange(
    input(),
    [...blocks, batch, ...rest],
    [blocks.length, ...blocks.flatMap((_, axis) => [blocks.length + 1 + axis, axis])],
    [batch, ...rest.map((length, axis) => multiply(length, blocks[axis] as number))],
  );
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
  SpaceToBatch: spaceToBatch,
  BatchToSpace: batchToSpace,
};
