// Max and mean pooling, a block of channels at a time. A window is clipped to the map, since the
// border's zeros would win against negative values.
import { BLOCK, type PoolLayer } from '../network';
import { type Code, f32, type Int, i32, type Local, type MultiplyAdd, repeat, times, v128 } from '../wasm/code';
import { assembleKernel, type Context, forRows, type Kernel, pixelBytes, rowAddress } from './kernel';

export function poolKernel(layer: PoolLayer, multiplyAdd: MultiplyAdd): Kernel {
  const [height, width] = layer.window?.size ?? layer.input.size ?? [8, 8];
  return {
    code: assembleKernel(multiplyAdd, (context) => writePool(layer, context)),
    cost: 4 * height * width * layer.output.lanes,
  };
}

function writePool({ window, reduce, countsPadding, output: map }: PoolLayer, context: Context): Code {
  const { int, vector, input, output } = context;
  const bytes = pixelBytes(map);
  const [top, bottom, left, right, x, channel, row, at, to] = times(9, int) as [
    Local,
    Local,
    Local,
    Local,
    Local,
    Local,
    Local,
    Local,
    Local,
  ];
  const results = [vector(), vector()];
  const count = vector();

  /** The part of the map that a window covers along one axis. */
  const clip = (axis: 0 | 1, position: Int, limit: Local, start: Local, end: Local): Code => {
    if (!window) return [start.set(0), end.set(limit)];
    return [
      start.set(i32.sub(i32.mul(position, window.stride[axis]), window.pads[axis])),
      end.set(i32.min(i32.add(start, window.size[axis]), limit)),
      start.set(i32.max(start, 0)),
    ];
  };
  const covered =
    window && countsPadding ? window.size[0] * window.size[1] : i32.mul(i32.sub(bottom, top), i32.sub(right, left));
  const combine = reduce === 'max' ? v128.max : v128.add;

  return forRows(context, (image, y) => [
    clip(0, y, input.height, top, bottom),
    to.set(rowAddress(output, image, y)),
    repeat(x, 0, output.width, 1, [
      clip(1, x, input.width, left, right),
      count.set(v128.splat(f32.fromInt(covered))),
      repeat(channel, 0, bytes, BLOCK * 4, [
        results.map((result) => result.set(v128.all(reduce === 'max' ? -Infinity : 0))),
        repeat(
          row,
          i32.add(rowAddress(input, image, top), channel),
          rowAddress(input, image, bottom),
          input.row,
          repeat(
            at,
            i32.add(row, i32.mul(left, bytes)),
            i32.add(row, i32.mul(right, bytes)),
            bytes,
            results.map((result, half) => result.set(combine(result, v128.load(at, half * 16)))),
          ),
        ),
        results.map((result, half) => v128.store(to, half * 16, reduce === 'max' ? result : v128.div(result, count))),
        to.increase(BLOCK * 4),
      ]),
    ]),
  ]);
}
