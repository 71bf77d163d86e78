// A dilated convolution that skips the taps which fall outside the map. In an atrous pyramid, that is most of them.
//
// A tile first lists, in its thread's scratch memory, the taps that any of its pixels has inside the map, with where
// each pixel finds them. A pixel whose tap is outside reads the border instead, which so need be only one pixel wide.
// Each block of output channels then goes through that list.

import { readerOf } from '../../program/filters';
import { type Code, i32, i32x4, type Local, repeat, several, times, v128, when, whileTrue } from '../assembler/code';
import { BLOCK, type ConvLayer, elementBytes, GRID, pixelBytes } from '../layers';
import type { Method } from './conv';
import { HEADER_BYTES, type Packing } from './filters';
import { type Context, rowAddress } from './kernel';
import { unrolledOf } from './product';
import { fromGrid } from './storage';
import { newPixel, type Pixel, type Walk } from './tiles';

/** `from` is its image, and the window's first tap is at `top` and `left`. */
type Located = Pixel & Record<'top' | 'left', Local>;

/** For a share of pixels. Past its end a tile repeats the last one. */
const walk: Walk = (context, layer, count, compute) => {
  const { int, first, last, input, other, output } = context;
  const { stride, pads } = layer.window;
  const [tile, index, image, y, x] = several(5, int);
  const pixels = times(count, (): Located => ({ ...newPixel(context), top: int(), left: int() }));
  const locate = (pixel: Located, place: number): Code => [
    index.set(i32.min(i32.add(tile, place), i32.sub(last, 1))),
    [x.set(i32.rem(index, output.width)), index.set(i32.div(index, output.width))],
    [y.set(i32.rem(index, output.height)), image.set(i32.div(index, output.height))],
    pixel.from.set(rowAddress(input, image, 0)),
    pixel.other.set(i32.add(rowAddress(other, image, y), i32.mul(x, pixelBytes(layer.other ?? layer.output)))),
    pixel.to.set(i32.add(rowAddress(output, image, y), i32.mul(x, pixelBytes(layer.output)))),
    [pixel.top.set(i32.sub(i32.mul(y, stride[0]), pads[0])), pixel.left.set(i32.sub(i32.mul(x, stride[1]), pads[1]))],
  ];
  return repeat(tile, first, last, count, [pixels.map(locate), compute(pixels)]);
};

/** An entry is a word for the tap's number, and one for each pixel's address. It leaves `end` past the last. */
function listTaps({ input: map, window }: ConvLayer, context: Context, pixels: Located[], end: Local): Code {
  const { int, input, scratch } = context;
  const { size, dilation } = window;
  const [tap, y, x, isInside, inside] = several(5, int);
  const put = (word: number, value: Code[]): Code => v128.storeLane(end, word * 4, i32x4.splat(value));
  const place = ({ from, top, left }: Located, index: number): Code => [
    y.set(i32.add(top, i32.mul(i32.div(tap, size[1]), dilation[0]))),
    x.set(i32.add(left, i32.mul(i32.rem(tap, size[1]), dilation[1]))),
    [isInside.set(i32.and(i32.below(y, input.height), i32.below(x, input.width))), inside.increase(isInside)],
    put(
      1 + index,
      i32.add(
        from,
        i32.choose(isInside, i32.add(i32.mul(y, input.row), i32.mul(x, pixelBytes(map))), -pixelBytes(map)),
      ),
    ),
  ];
  return [
    end.set(scratch),
    repeat(tap, 0, size[0] * size[1], 1, [
      [inside.set(0), put(0, [tap]), pixels.map(place)],
      when(inside, end.increase(4 * (1 + pixels.length))),
    ]),
  ];
}

/** Each filter's sum at each tap, as integers in [tap, channel]. The block after the last is all ones: see offsets.ts. */
function tapSums({ input, output, filters }: ConvLayer, taps: number): Float32Array {
  const [read, filter, row] = [readerOf(filters), new Float32Array(input.channels * taps), output.lanes + BLOCK];
  const sums = new Int32Array(taps * row);
  for (let tap = 0; tap < taps; tap++) sums.fill(input.channels, tap * row + output.lanes, (tap + 1) * row);
  for (let channel = 0; channel < output.channels; channel++) {
    read(channel, filter);
    for (let tap = 0; tap < taps; tap++) {
      let total = 0;
      for (let at = tap; at < filter.length; at += taps) total += filter[at] as number;
      sums[tap * row + channel] = total;
    }
  }
  return new Float32Array(sums.buffer);
}

/** For a layer of one group, whose tiles have up to `count` pixels. */
export function clippedMethod(layer: ConvLayer, { span, blockBytes }: Packing, count: number): Method {
  const { input: map, window } = layer;
  const { integers } = map;
  const [taps, run] = [window.size[0] * window.size[1], (span * elementBytes(map)) / 4];
  const unrolled = unrolledOf(run);
  // Bytes have a zero to cancel, and a block's header does that for all its taps.
  const totals = integers && integers.type !== 'int16' ? tapSums(layer, taps) : undefined;

  const sums: Method['sums'] = (context, { tile, pixels, weights, channel }) => {
    const { int, vector, words, perChannel, scratch } = context;
    const [entry, end, at, offset] = several(4, int);
    const [from, term] = [pixels.map(int), vector()];
    const zero = (): Code =>
      integers?.grid ? fromGrid(context, integers.grid, GRID.zero) : words(...times(4, () => integers?.zero ?? 0));
    const cancelZero = (values: Float32Array, lane: number): Code => [
      term.set(perChannel(values, i32.add(channel, i32.mul(i32.load(entry), layer.output.lanes + BLOCK)), lane)),
      term.set(i32x4.mul(term, zero())),
      tile.each((sum, _, own) => (own === lane ? sum.set(i32x4.sub(sum, term)) : [])),
    ];
    const steps = tile.steps(unrolled, at, (index) => [i32.add(from[index] as Local, offset), 0]);
    const each = [
      tile.start((lane) => (integers ? v128.zero : v128.load(weights, lane * 4))),
      entry.set(scratch),
      whileTrue(i32.less(entry, end), [
        at.set(i32.add(weights, HEADER_BYTES, i32.mul(i32.load(entry), (blockBytes - HEADER_BYTES) / taps))),
        from.map((address, index) => address.set(i32.load(entry, 4 + index * 4))),
        totals ? [cancelZero(totals, 0), cancelZero(totals, 4)] : [],
        repeat(offset, 0, run * 4, unrolled * 4, steps),
        entry.increase(4 * (1 + pixels.length)),
      ]),
      weights.increase(blockBytes),
    ];
    return { once: listTaps(layer, context, pixels as Located[], end), each };
  };
  return { walk, sums, scratchBytes: 4 * (1 + count) * taps };
}
