// Loops for the kernels that work on each pixel's channels as a whole.
import { type Code, type Int, i32, i32x4, type Local, repeat, several, times, v128 } from '../assembler/code';
import { type Layer, pixelBytes } from '../layers';
import { type Context, forRows, rowAddress } from './kernel';

export type Addresses = Record<'from' | 'other' | 'to', Local>;

/** Runs the body for each pixel of the call's rows. */
export function forPixels(context: Context, layer: Layer, body: (addresses: Addresses) => Code): Code {
  const [x, from, other, to] = several(4, context.int);
  return forRows(context, (image, y) => [
    from.set(rowAddress(context.input, image, y)),
    other.set(rowAddress(context.other, image, y)),
    to.set(rowAddress(context.output, image, y)),
    repeat(x, 0, context.output.width, 1, [
      body({ from, other, to }),
      from.increase(pixelBytes(layer.input)),
      other.increase(pixelBytes(layer.other ?? layer.output)),
      to.increase(pixelBytes(layer.output)),
    ]),
  ]);
}

/** Runs the body for each vector of channels. `orElse` puts a filler in the lanes past the last channel. */
export function forVectors(
  { int, all, words }: Context,
  channels: number,
  body: (channel: Int, orElse: (value: Code, filler: number) => Code) => Code,
): Code {
  const [channel, whole] = [int(), channels & ~3];
  const isChannel = (): Code => words(...times(4, (lane) => (whole + lane < channels ? -1 : 0)));
  return [
    whole > 0
      ? repeat(
          channel,
          0,
          whole,
          4,
          body(channel, (value) => value),
        )
      : [],
    whole < channels ? body(whole, (value, filler) => v128.select(value, all(filler), isChannel())) : [],
  ];
}

/** Leaves the combination of a vector's four lanes in each of them. */
export const acrossLanes = (value: Local, combine: (a: Code, b: Code) => Code): Code =>
  [
    [2, 3, 0, 1],
    [1, 0, 3, 2],
  ].map((lanes) => value.set(combine(value, v128.shuffle(value, value, lanes))));

/** A whole number, as a float in every lane. */
export const splat = (whole: Int): Code => v128.fromInts(i32x4.splat(i32.add(whole)));
