// Imports a tensor in either layout, or the RGBA pixels that it would be made of.
import { type Code, i32, type Local, repeat, several, times, v128 } from '../assembler/code';
import type { Target } from '../emit/target';
import { RECIPE_BYTES } from '../input';
import { type ImportLayer, pixelBytes, tensorPixelBytes } from '../layers';
import { epilogue } from './epilogue';
import { assembleKernel, type Context, forRows, type KernelCode, rowAddress } from './kernel';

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

/** `input` is the first channel of each image. Spare lanes repeat the last one. */
export function planesKernel(layer: ImportLayer, target: Target): KernelCode {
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
      plane.set(layer.input.layout === 'nhwc' ? 4 : i32.mul(input.row, input.height)),
      forPixels(context, layer, tensorPixelBytes(layer.input), (from, to) =>
        lanes <= 4 ? move(from, to, 0) : repeat(channel, 0, lanes, 4, move(from, to, channel)),
      ),
    ];
  });
}

/** For three channels. */
export function pixelsKernel(layer: ImportLayer, target: Target): KernelCode {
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
