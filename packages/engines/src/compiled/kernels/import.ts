// The two ways in: from the planes of an NCHW tensor, or straight from the RGBA pixels that it would be made of.
import type { PlaneRecipe } from '@inferloom/core';
import type { ImportLayer } from '../network';
import { type Code, f32, i32, type Local, type MultiplyAdd, repeat, times, v128 } from '../wasm/code';
import { assembleKernel, channelRows, forRows, type Kernel, pixelBytes, rowAddress } from './kernel';
import { writeZeros } from './move';

/** `input` is the first plane of each image, and the others follow it. */
export function planesKernel({ output: map, scale, bias }: ImportLayer, multiplyAdd: MultiplyAdd): Kernel {
  const bytes = pixelBytes(map);
  const code = assembleKernel(multiplyAdd, (context) => {
    const { int, input, output, data } = context;
    const [plane, row, channel, from, to] = times(5, int) as [Local, Local, Local, Local, Local];
    const constant = (index: number): Code => f32.load(i32.add(data, channel), index * bytes);
    return forRows(context, (image, y) => [
      plane.set(rowAddress(input, image, y)),
      row.set(rowAddress(output, image, y)),
      map.lanes > map.channels ? writeZeros(to, row, i32.mul(output.width, bytes), 16) : [],
      repeat(channel, 0, map.channels * 4, 4, [
        to.set(i32.add(row, channel)),
        repeat(from, plane, i32.add(plane, input.row), 4, [
          f32.store(to, 0, f32.add(f32.mul(f32.load(from), constant(0)), constant(1))),
          to.increase(bytes),
        ]),
        plane.increase(i32.mul(input.row, input.height)),
      ]),
    ]);
  });
  return { code, data: channelRows(map.lanes, [scale, bias]), cost: 12 * map.lanes };
}

/** Floats: the bytes to pick, the scale and the bias, a vector each. */
const RECIPE_LENGTH = 12;

/** Writes a recipe as the pixel kernel's constants, with the layer's own scale and bias folded in. */
export function writeRecipe(
  { scale, bias }: ImportLayer,
  recipe: PlaneRecipe,
  memory: ArrayBufferLike,
  at: number,
): void {
  const [picks, numbers] = [new Int32Array(memory, at, 4).fill(-1), new Float32Array(memory, at, RECIPE_LENGTH)];
  for (const [plane, byte] of recipe.bytes.entries()) {
    const factor = (scale[plane] as number) / (recipe.scale[plane] as number);
    // A swizzle gives zero for an index out of range, which widens the byte to a word.
    picks[plane] = byte | ~0xff;
    numbers[4 + plane] = factor;
    numbers[8 + plane] = (bias[plane] as number) - (recipe.mean[plane] as number) * factor;
  }
}

/** For three channels. Its constants are written for each run, by `writeRecipe`. */
export function pixelsKernel({ output: map }: ImportLayer, multiplyAdd: MultiplyAdd): Kernel {
  const code = assembleKernel(multiplyAdd, (context) => {
    const { int, vector, input, output, data } = context;
    const [start, from, to] = [int(), int(), int()];
    const [picks, scale, bias, value] = [vector(), vector(), vector(), vector()];
    const store =
      map.lanes === 3 ? v128.storeThree(to, value) : [v128.store(to, 0, value), v128.store(to, 16, v128.all(0))];
    return [
      [picks, scale, bias].map((constant, index) => constant.set(v128.load(data, index * 16))),
      forRows(context, (image, y) => [
        start.set(rowAddress(input, image, y)),
        to.set(rowAddress(output, image, y)),
        repeat(from, start, i32.add(start, input.row), 4, [
          value.set(multiplyAdd(v128.fromInts(v128.swizzle(v128.loadSplat(from), picks)), scale, bias)),
          store,
          to.increase(pixelBytes(map)),
        ]),
      ]),
    ];
  });
  return { code, data: channelRows(RECIPE_LENGTH, [undefined]), cost: 24 };
}
