import {
  type Code,
  type Int,
  i32,
  type Local,
  local,
  RETURN,
  repeat,
  several,
  times,
  v128,
  when,
} from '../assembler/code';
import { assembleFunction, type Locals } from '../assembler/module';
import { CALL_WORDS, IN_SCRATCH, type Placed } from '../call';
import type { Target } from '../emit/target';
import { elementBytes, roundUp, type StoredMap } from '../layers';

/**
 * What a kernel is called with. It is specialised to its layer's channels, window and epilogue, but
 * not to a map's size, so a new size costs no compiling.
 */
interface Arguments {
  /** The call's share: a range of output rows, pixels or tiles, counted through the batch. */
  first: Local;
  last: Local;
  /** For a convolution, its share of the blocks of output channels too. */
  firstBlock: Local;
  lastBlock: Local;
  /** The address of the kernel's weights and constants. */
  data: Local;
  input: Placed<Local>;
  other: Placed<Local>;
  output: Placed<Local>;
}

export interface KernelCode {
  code: Uint8Array;
  /** Its data: space for weights, then the constants that its code asked for. */
  weightBytes: number;
  constants: (Float32Array | Int32Array)[];
}

export interface Context extends Arguments, Locals, Pick<Target, 'multiplyAdd'> {
  /** The address of the running thread's own memory. */
  scratch: Local;
  /** A float in every lane. It is loaded, since V8 builds a constant vector anew each time round a loop. */
  all(value: number): Code;
  /** These four words. */
  words(...values: number[]): Code;
  /** Where a copy of these values lies, counted from `data`. */
  offsetOf(values: Float32Array): number;
  /** The values of four channels, from `channel + lane` on. */
  perChannel(values: Float32Array, channel: Int, lane: number): Code;
}

const [CALL, SCRATCH] = [local(0), local(1)];
const placedAt = (index: number): Placed<Local> => {
  const [at, row, image, height, width] = several(5, (word) => local(index + word));
  return { at, row, image, height, width };
};
const [first, last, firstBlock, lastBlock, data] = several(5, (word) => local(2 + word));
const MAPS = { input: placedAt(7), other: placedAt(12), output: placedAt(17) };
const ARGUMENTS: Arguments = { first, last, firstBlock, lastBlock, data, ...MAPS };
const READ_ARGUMENTS = [
  times(CALL_WORDS - 1, (word) => local(2 + word).set(i32.load(CALL, 4 + word * 4))),
  Object.values(MAPS).map(({ at }) => at.increase(i32.mul(i32.and(at, IN_SCRATCH), i32.sub(SCRATCH, IN_SCRATCH)))),
];

export function assembleKernel(
  { multiplyAdd }: Target,
  write: (context: Context) => Code,
  weightBytes = 0,
): KernelCode {
  const constants: KernelCode['constants'] = [];
  const offsets = new Map<unknown, number>();
  let end = weightBytes;
  function offsetOf(key: unknown, make: () => Float32Array | Int32Array): number {
    if (!offsets.has(key)) {
      const constant = make();
      offsets.set(key, end);
      constants.push(constant);
      end += constant.byteLength;
    }
    return offsets.get(key) as number;
  }
  const padded = (values: Float32Array): Float32Array => {
    const row = new Float32Array(roundUp(values.length, 8));
    row.set(values);
    return row;
  };

  const constant = (key: unknown, make: () => Float32Array | Int32Array) => v128.load(data, offsetOf(key, make));
  const helpers: Pick<Context, 'all' | 'words' | 'offsetOf' | 'perChannel'> = {
    all: (value) => (value === 0 ? v128.zero : constant(value, () => new Float32Array(4).fill(value))),
    words: (...values) => constant(String(values), () => Int32Array.from(values)),
    offsetOf: (values) => offsetOf(values, () => padded(values)),
    perChannel: (values, channel, lane) =>
      v128.load(i32.add(data, i32.mul(channel, 4)), helpers.offsetOf(values) + lane * 4),
  };
  const code = assembleFunction((locals) => {
    times(CALL_WORDS - 1, locals.int);
    const body = write({ ...ARGUMENTS, ...locals, ...helpers, scratch: SCRATCH, multiplyAdd });
    // With no call, it only loops as many times as its second parameter says. See artifact.ts.
    return repeat(locals.int(), 0, SCRATCH, 1, when(CALL, [READ_ARGUMENTS, body, RETURN]));
  });
  return { code, weightBytes, constants };
}

export function rowAddress(map: Placed<Local>, image: Int, y: Int): Code[] {
  return i32.add(map.at, i32.mul(image, map.image), i32.mul(y, map.row));
}

export const channelAddress = (map: StoredMap, pixel: Int, channel: Int): Code[] =>
  i32.add(pixel, i32.mul(channel, elementBytes(map)));

/** Runs the body for each output row of the call. */
export function forRows(context: Context, body: (image: Local, y: Local) => Code): Code {
  const [row, image, y] = several(3, context.int);
  const { output } = context;
  return repeat(row, first, last, 1, [
    image.set(i32.div(row, output.height)),
    y.set(i32.rem(row, output.height)),
    body(image, y),
  ]);
}
