// Max and mean pooling, a block of channels at a time.
//
// A window is clipped to the map, since the border's zeros would win against negative values. A small
// window that is never clipped is unrolled. So is any small one for a maximum: a tap outside the map
// then reads the nearest pixel inside, which changes nothing.
//
// A float stops growing once it is far larger than what is added to it, so a large mean adds short runs into doubles.

import { isPadded, type Window } from '../../program/buffers';
import { type Code, f64x2, type Int, i32, i32x4, type Local, repeat, several, times, v128 } from '../assembler/code';
import type { Target } from '../emit/target';
import { BLOCK, type PoolLayer, pixelBytes } from '../layers';
import { epilogue } from './epilogue';
import { assembleKernel, type Context, channelAddress, forRows, type KernelCode, rowAddress } from './kernel';
import { load } from './storage';

const MOST_UNROLLED = 25;
/** The most pixels that are summed as floats. */
const RUN = 128;

/** Code for the start of a row and of a pixel, the number of taps, and a visit to the address of each, in runs. */
interface Taps {
  atRow(image: Local, y: Local): Code;
  atPixel(x: Local): Code;
  count: Int;
  visit(channel: Local, take: (address: Int, element: number, isFirst?: boolean) => Code, endRun: Code): Code;
}

const startOf = ({ stride, pads }: Window, axis: 0 | 1, position: Int): Code[] =>
  i32.sub(i32.mul(position, stride[axis]), pads[axis]);
const isClipped = ({ pads, roundsUp }: Window): boolean => isPadded(pads) || Boolean(roundsUp);

export function poolKernel(layer: PoolLayer, target: Target, isCareful = false): KernelCode {
  const { window, reduce, output: map } = layer;
  const isUnrolled =
    window && window.size[0] * window.size[1] <= MOST_UNROLLED && (reduce === 'max' || !isClipped(window));
  return assembleKernel(target, (context) => {
    const { int, vector, all, other, output } = context;
    const taps = isUnrolled ? unrolledTaps(layer, window, context) : loopedTaps(layer, context);
    const finish = epilogue(context, layer);
    const [x, channel, to, second] = several(4, int);
    const [count, results] = [vector(), times(2, vector)];
    const combine = reduce === 'mean' ? v128.add : isCareful ? v128.strictMax : v128.max;
    const area = window
      ? window.size[0] * window.size[1]
      : layer.input.isFixed
        ? layer.input.size[0] * layer.input.size[1]
        : Infinity;
    const sums = reduce === 'mean' && area > RUN ? results.map((result) => longSum(context, result)) : [];
    const take: Parameters<Taps['visit']>[1] = (address, element, isFirst) =>
      results.map((result, half) => {
        const value = load(context, layer.input, address, element + half * 4);
        return result.set(isFirst ? value : combine(result, value));
      });
    return forRows(context, (image, y) => [
      taps.atRow(image, y),
      to.set(rowAddress(output, image, y)),
      second.set(rowAddress(other, image, y)),
      repeat(x, 0, output.width, 1, [
        taps.atPixel(x),
        reduce === 'mean' ? count.set(v128.fromInts(i32x4.splat(i32.add(taps.count)))) : [],
        repeat(channel, 0, map.lanes, BLOCK, [
          isUnrolled ? [] : results.map((result) => result.set(all(reduce === 'max' ? -Infinity : 0))),
          sums.map(({ start }) => start),
          taps.visit(
            channel,
            take,
            sums.map(({ endRun }) => endRun),
          ),
          sums.map(({ end }) => end),
          results.map((result, half) => [
            reduce === 'mean' ? result.set(v128.div(result, count)) : [],
            finish(result, { to, other: second, channel, lane: half * 4 }),
          ]),
        ]),
        to.increase(pixelBytes(map)),
        second.increase(pixelBytes(layer.other ?? map)),
      ]),
    ]);
  });
}

/** Moves each run's sum from `floats` into doubles, and at the end their total back. */
function longSum({ vector }: Context, floats: Local): Record<'start' | 'endRun' | 'end', Code> {
  const [low, high] = several(2, vector);
  const add = (total: Local, half: number): Code =>
    total.set(f64x2.add(total, f64x2.fromFloats(v128.halves(floats, floats, half))));
  return {
    start: [low.set(v128.zero), high.set(v128.zero)],
    endRun: [add(low, 0), add(high, 1), floats.set(v128.zero)],
    end: floats.set(v128.halves(f64x2.toFloats(low), f64x2.toFloats(high), 0)),
  };
}

function unrolledTaps({ input: map }: PoolLayer, window: Window, { int, input }: Context): Taps {
  const [height, width] = window.size;
  const [rows, columns] = [times(height, int), times(isClipped(window) ? width : 1, int)];
  const nearest = (axis: 0 | 1, position: Int, tap: number, length: Int): Int => {
    const at = i32.add(startOf(window, axis, position), tap);
    return isClipped(window) ? i32.max(i32.min(at, i32.sub(length, 1)), 0) : at;
  };
  return {
    atRow: (image, y) => rows.map((row, tap) => row.set(rowAddress(input, image, nearest(0, y, tap, input.height)))),
    atPixel: (x) => columns.map((column, tap) => column.set(i32.mul(nearest(1, x, tap, input.width), pixelBytes(map)))),
    count: height * width,
    visit: (channel, take) =>
      rows.map((row, y) =>
        times(width, (x) => {
          const address = i32.add(channelAddress(map, columns[x] ?? (columns[0] as Local), channel), row);
          return take(address, columns[x] ? 0 : x * map.lanes, x + y === 0);
        }),
      ),
  };
}

function loopedTaps({ input: map, window, countsPadding }: PoolLayer, { int, input }: Context): Taps {
  const [top, bottom, left, right, height, width, first, row, at] = several(9, int);
  const [run, runEnd, bytes] = [int(), int(), pixelBytes(map)];
  /** The part of the map that a window covers along one axis, and how many taps count there. */
  const clip = (axis: 0 | 1, position: Int, limit: Local, start: Local, end: Local, counted: Local): Code => {
    if (!window) return [start.set(0), end.set(limit), counted.set(limit)];
    return [
      start.set(startOf(window, axis, position)),
      end.set(i32.min(i32.add(start, window.size[axis]), i32.add(limit, window.pads[axis + 2] as number))),
      counted.set(i32.sub(end, start)),
      [start.set(i32.max(start, 0)), end.set(i32.min(end, limit))],
      countsPadding ? [] : counted.set(i32.sub(end, start)),
    ];
  };
  return {
    atRow: (image, y) => [clip(0, y, input.height, top, bottom, height), first.set(rowAddress(input, image, top))],
    atPixel: (x) => clip(1, x, input.width, left, right, width),
    count: i32.mul(height, width),
    visit(channel, take, endRun) {
      const end = i32.add(first, i32.mul(i32.sub(bottom, top), input.row));
      const column = (x: Local): Code[] => i32.add(row, i32.mul(x, bytes));
      return repeat(row, channelAddress(map, first, channel), end, input.row, [
        repeat(run, left, right, RUN, [
          runEnd.set(i32.min(i32.add(run, RUN), right)),
          repeat(at, column(run), column(runEnd), bytes, take(at, 0)),
          endRun,
        ]),
      ]);
    },
  };
}
