// Moving blocks of pixels to the batch and back. `blocks` has a size for each of the first axes after the batch.

import { count } from '../ops/dims';
import { divide, multiply } from './elementwise';
import { lengthsOf, shapeFrom, transpose } from './move';
import { reshape } from './reshape';
import type { Value } from './value';

type Length = Value | number;

/** Splits the axes into `parts`, reorders those, and merges them again. */
export function rearrange(x: Value, parts: Length[], order: number[], result: Length[]): Value {
  return reshape(transpose(reshape(x, shapeFrom(...parts), false), order), shapeFrom(...result), false);
}

/** The length of each axis. */
export const eachLength = (x: Value) => x.shape.map((_, axis) => lengthsOf(x, axis)) as [Value, ...Value[]];

export function spaceToBatch(x: Value, blocks: number[]): Value {
  const [batch, ...lengths] = eachLength(x);
  const rest = lengths.slice(blocks.length);
  const coarse = blocks.map((block, at) => divide(lengths[at] as Value, block));
  const [outer, inner] = [1, 2].map((first) => blocks.map((_, at) => 2 * at + first)) as [number[], number[]];
  return rearrange(
    x,
    [batch, ...coarse.flatMap((length, at) => [length, blocks[at] as number]), ...rest],
    [...inner, 0, ...outer, ...count(rest.length, 2 * blocks.length + 1)],
    [blocks.reduce<Value>(multiply, batch), ...coarse, ...rest],
  );
}

export function batchToSpace(x: Value, blocks: number[]): Value {
  const [stacked, ...lengths] = eachLength(x);
  const [batch, rest] = [blocks.reduce<Value>(divide, stacked), lengths.slice(blocks.length)];
  const pairs = blocks.flatMap((_, at) => [blocks.length + 1 + at, at]);
  return rearrange(
    x,
    [...blocks, batch, ...lengths],
    [blocks.length, ...pairs, ...count(rest.length, 2 * blocks.length + 1)],
    [batch, ...blocks.map((block, at) => multiply(lengths[at] as Value, block)), ...rest],
  );
}
