// Linear and nearest resizing, a pixel at a time. Positions are worked out in float32, as ONNX Runtime does, so that
// the same pixel is nearest where two are equally near.
import { type Code, type Int, i32, i32x4, type Local, repeat, several, times, v128 } from '../assembler/code';
import type { Target } from '../emit/target';
import { pixelBytes, type ResizeLayer } from '../layers';
import { epilogue } from './epilogue';
import { assembleKernel, type Context, channelAddress, forRows, type KernelCode, rowAddress } from './kernel';
import { splat } from './pixels';
import { load } from './storage';

/** Along one axis: the two pixels that an output lies between, and how near it is to the second. */
interface Neighbours {
  low: Local;
  high: Local;
  share: Local;
  find(position: Int): Code;
}

function neighboursOf(context: Context, { grid, sampling, scales }: ResizeLayer, axis: 0 | 1): Neighbours {
  const { int, vector, all, input, output } = context;
  const [from, to] = [input, output].map((map) => (axis ? map.width : map.height)) as [Local, Local];
  const [low, high, share, below] = [int(), int(), vector(), vector()];
  const scale = scales ? all(scales[axis]) : v128.div(splat(to), splat(from));
  const last = i32.sub(from, 1);
  function source(position: Int): Code {
    if (grid === 'align_corners')
      return v128.div(v128.mul(splat(position), splat(last)), splat(i32.max(i32.sub(to, 1), 1)));
    if (grid === 'asymmetric') return v128.div(splat(position), scale);
    const centre = v128.div(v128.add(splat(position), all(0.5)), scale);
    if (grid === 'tf_half_pixel_for_nn') return centre;
    const moved = v128.sub(centre, all(0.5));
    return grid === 'half_pixel' ? moved : v128.mul(moved, splat(i32.less(1, to)));
  }
  const round = /^(ceil|round_prefer_floor)$/.test(sampling) ? v128.ceil : v128.floor;
  const nudge = { round_prefer_floor: -0.5, round_prefer_ceil: 0.5 }[sampling as string] ?? 0;
  const find = (position: Int): Code => [
    share.set(v128.min(v128.max(source(position), v128.zero), splat(last))),
    below.set(round(v128.add(share, all(nudge)))),
    [low.set(i32x4.first(i32x4.fromFloats(below))), high.set(i32.min(i32.add(low, 1), last))],
    share.set(v128.sub(share, below)),
  ];
  return { low, high, share, find };
}

export function resizeKernel(layer: ResizeLayer, target: Target): KernelCode {
  const { input: map, output: result } = layer;
  return assembleKernel(target, (context) => {
    const { int, vector, all, multiplyAdd, input, other, output } = context;
    const finish = epilogue(context, layer);
    const [down, across] = [neighboursOf(context, layer, 0), neighboursOf(context, layer, 1)];
    const [x, channel, to, second] = several(4, int);
    const isLinear = layer.sampling === 'linear';
    const corners = times(isLinear ? 4 : 1, (index) => ({
      isLow: [index < 2, index % 2 === 0],
      at: int(),
      weight: vector(),
    }));
    const value = vector();
    const shareOf = ({ share }: Neighbours, isLow?: boolean): Code => (isLow ? v128.sub(all(1), share) : share);
    const read = (at: Local): Code => load(context, map, channelAddress(map, at, channel), 0);
    const sample = corners.map(({ at, weight }, index) =>
      value.set(!isLinear ? read(at) : index === 0 ? v128.mul(read(at), weight) : multiplyAdd(read(at), weight, value)),
    );
    return forRows(context, (image, y) => [
      down.find(y),
      [to.set(rowAddress(output, image, y)), second.set(rowAddress(other, image, y))],
      repeat(x, 0, output.width, 1, [
        across.find(x),
        corners.map(({ isLow: [isAbove, isLeft], at, weight }) => [
          at.set(
            i32.add(
              rowAddress(input, image, isAbove ? down.low : down.high),
              i32.mul(isLeft ? across.low : across.high, pixelBytes(map)),
            ),
          ),
          weight.set(v128.mul(shareOf(down, isAbove), shareOf(across, isLeft))),
        ]),
        repeat(channel, 0, result.channels, 4, [sample, finish(value, { to, other: second, channel })]),
        [to.increase(pixelBytes(result)), second.increase(pixelBytes(layer.other ?? result))],
      ]),
    ]);
  });
}
