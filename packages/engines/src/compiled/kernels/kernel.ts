import { BLOCK, type FeatureMap } from '../network';
import { type Code, type Int, i32, type Local, local, type MultiplyAdd, repeat } from '../wasm/code';
import { assembleFunction, type Locals } from '../wasm/module';

/** Where a feature map lies: the address of its first pixel, the bytes to the next row and image, and its size. */
export interface Placed<T = number> {
  at: T;
  row: T;
  image: T;
  height: T;
  width: T;
}

/**
 * Every kernel takes the same parameters. It is specialised to its layer's channels, window and
 * activation, but not to a picture's size, so a new size costs no compiling.
 */
export interface Parameters {
  /** The task's share: a range of output rows (of pixels, for a convolution), counted through the batch. */
  first: Local;
  last: Local;
  /** For a convolution, its share of the blocks of output channels too. */
  firstBlock: Local;
  lastBlock: Local;
  /** The address of the kernel's `data`. */
  data: Local;
  input: Placed<Local>;
  other: Placed<Local>;
  output: Placed<Local>;
}

export const PARAMETER_COUNT = 20;

const placedAt = (index: number): Placed<Local> => ({
  at: local(index),
  row: local(index + 1),
  image: local(index + 2),
  height: local(index + 3),
  width: local(index + 4),
});

export const toArguments = ({ at, row, image, height, width }: Placed): number[] => [at, row, image, height, width];

export interface Kernel {
  code: number[];
  /** Its constants: how many floats, and how to write them. */
  data?: { length: number; write(target: Float32Array): void };
  /** Roughly the multiply-adds that one output pixel costs, for sizing tasks. */
  cost: number;
  /** Set when its tasks are tiles of pixels and blocks of channels, not rows. */
  tiling?: { pixels: number; blocks: number; blockBytes: number };
}

export interface Context extends Parameters, Locals {
  multiplyAdd: MultiplyAdd;
}

export function assembleKernel(multiplyAdd: MultiplyAdd, write: (context: Context) => Code): number[] {
  const shares = { first: local(0), last: local(1), firstBlock: local(2), lastBlock: local(3), data: local(4) };
  const maps = { input: placedAt(5), other: placedAt(10), output: placedAt(15) };
  return assembleFunction(PARAMETER_COUNT, (locals) => write({ ...shares, ...maps, ...locals, multiplyAdd }));
}

export const pixelBytes = ({ lanes }: FeatureMap): number => lanes * 4;
export const wholeBlocks = (channels: number): number => Math.ceil(channels / BLOCK) * BLOCK;

export function rowAddress(map: Placed<Local>, image: Int, y: Int): Code[] {
  return i32.add(map.at, i32.mul(image, map.image), i32.mul(y, map.row));
}

/** Runs the body for each output row of the task. */
export function forRows(context: Context, body: (image: Local, y: Local) => Code): Code {
  const [row, image, y] = [context.int(), context.int(), context.int()];
  const { first, last, output } = context;
  return repeat(row, first, last, 1, [
    image.set(i32.div(row, output.height)),
    y.set(i32.rem(row, output.height)),
    body(image, y),
  ]);
}

/** Constants that are one row of `lanes` floats each. */
export function channelRows(lanes: number, rows: (Float32Array | undefined)[]): Kernel['data'] {
  return {
    length: lanes * rows.length,
    write(target) {
      for (const [index, row] of rows.entries()) target.set(row ?? [], index * lanes);
    },
  };
}
