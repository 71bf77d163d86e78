// A segment's input, as its import reads it.

import { type PlaneRecipe, sizeOf, storageOf, type Tensor } from '@inferloom/core';
import { bytesOf } from '@inferloom/graph/constants';
import type { Span } from '../run/spans';

export const RECIPE_BYTES = 64;

/** What goes before the pixels: the bytes to pick, the scale and the shift, a vector each. */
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

/** Items of the input, in the pieces that are copied into the module's memory. */
export function inputOf(tensor: Tensor<'float32'>, [first, last]: Span, isPixels?: boolean): Uint8Array[] {
  const { recipe, images = [] } = storageOf(tensor, 'images') ?? {};
  if (recipe && isPixels) return [recipeBytes(recipe), ...images.slice(first, last).map(({ data }) => bytesOf(data))];
  const length = sizeOf(tensor.shape.slice(1));
  return [bytesOf(tensor.data.subarray(first * length, last * length))];
}

/** The bits of 2³⁰. The rounding of a larger number would swamp ordinary ones in the same tile. */
const HUGE = 0x4e80_0000;

/** See kernels/careful.ts. Without their sign, floats are in the order of their bits, and NaN is last. */
export function needsCare({ buffer, byteOffset, length }: Float32Array): boolean {
  const words = new Int32Array(buffer, byteOffset, length);
  const room = (index: number): number => HUGE - ((words[index] as number) & 0x7fff_ffff);
  let [signs, i] = [0, 0];
  for (; i < length - 3; i += 4) signs |= room(i) | room(i + 1) | room(i + 2) | room(i + 3);
  for (; i < length; i++) signs |= room(i);
  return signs < 0;
}
