// The two ways in: from a tensor in either layout, or straight from the RGBA pixels that it would be made of.
import type { PlaneRecipe } from '@inferloom/core';
import { type ImportLayer, pixelBytes } from '../../program/program';
import { type Code, i32, type Local, repeat, several, times, v128 } from '../assembler/code';
import type { Target } from '../emit/target';
import { epilogue } from './epilogue';
import { assembleKernel, type Context, forRows, type Kernel, rowAddress } from './kernel';

/** Runs the body for each pixel of the call's rows. Those of the input are `step` bytes apart. */
function forPixels(
  context: Context,
  { output: map }: ImportLayer,
  step: number,
  body: (from: Local, to: Local) => Code,
): Code {
  const { int, input, output } = context;
  const [start, from, to] = several(3, int);
  return forRows(context, (image, y) => [
    start.set(rowAddress(input, image, y)),
    to.set(rowAddress(output, image, y)),
    repeat(from, start, i32.add(start, input.row), step, [body(from, to), to.increase(pixelBytes(map))]),
  ]);
}

export const tensorPixelBytes = ({ input, isChannelsLast }: ImportLayer): number =>
  4 * (isChannelsLast ? input.channels : 1);

/** `input` is the first channel of each image. Spare lanes repeat the last one. */
export function planesKernel(layer: ImportLayer, target: Target): Kernel {
  const { channels, lanes } = layer.output;
  return assembleKernel(target, (context) => {
    const { int, vector, input } = context;
    const finish = epilogue(context, layer);
    const [plane, channel, value] = [int(), int(), vector()];
    const move = (from: Local, to: Local, first: Local | number): Code => [
      times(Math.min(4, lanes), (lane) => {
        const address = i32.add(from, i32.mul(i32.min(i32.add(first, lane), channels - 1), plane));
        return value.set(lane === 0 ? v128.loadSplat(address) : v128.loadLane(address, 0, value, lane));
      }),
      finish(value, { to, other: 0, channel: first }),
    ];
    return [
      plane.set(layer.isChannelsLast ? 4 : i32.mul(input.row, input.height)),
      forPixels(context, layer, tensorPixelBytes(layer), (from, to) =>
        lanes <= 4 ? move(from, to, 0) : repeat(channel, 0, lanes, 4, move(from, to, channel)),
      ),
    ];
  });
}

export const RECIPE_BYTES = 64;

/** What goes before the pictures: the bytes to pick, the scale and the shift, a vector each. */
export function recipeBytes({ bytes, mean, scale }: PlaneRecipe): Uint8Array {
  const numbers = new Float32Array(RECIPE_BYTES / 4);
  const picks = new Int32Array(numbers.buffer, 0, 4).fill(-1);
  for (const [plane, byte] of bytes.entries()) {
    // A swizzle gives zero for an index out of range, which widens the byte to a word.
    picks[plane] = byte | ~0xff;
    numbers[4 + plane] = 1 / (scale[plane] as number);
    numbers[8 + plane] = -(mean[plane] as number) / (scale[plane] as number);
  }
  return new Uint8Array(numbers.buffer);
}

/** For three channels. */
export function pixelsKernel(layer: ImportLayer, target: Target): Kernel {
  return assembleKernel(target, (context) => {
    const { vector, multiplyAdd, input } = context;
    const finish = epilogue(context, layer);
    const [picks, scale, shift, value] = several(4, vector);
    return [
      [picks, scale, shift].map((constant, index) =>
        constant.set(v128.load(i32.sub(input.at, RECIPE_BYTES), index * 16)),
      ),
      forPixels(context, layer, 4, (from, to) => [
        value.set(multiplyAdd(v128.fromInts(v128.swizzle(v128.loadSplat(from), picks)), scale, shift)),
        finish(value, { to, other: 0, channel: 0 }),
        layer.output.lanes > 4 ? [value.set(v128.zero), finish(value, { to, other: 0, channel: 4 })] : [],
      ]),
    ];
  });
}
