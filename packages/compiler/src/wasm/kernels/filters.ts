// A convolution's weights, in the order that its kernel reads them.
//
// Each block of eight output channels has a header, then its steps: tap by tap, and in each tap the
// input channels of the block's span. A grouped convolution's span covers just the groups that the
// block belongs to, and zeros keep those groups apart.

import { readerOf } from '../../program/filters';
import { type Code, i32, type Local, repeat, several, times, v128 } from '../assembler/code';
import type { Linked } from '../call';
import type { Loading } from '../emit/link';
import type { Target } from '../emit/target';
import { BLOCK, type ConvLayer, elementBytes, roundUp } from '../layers';
import { mixesGroups, withSignedZeros } from './careful';
import { assembleKernel, type Context, type KernelCode } from './kernel';
import { ROUNDER } from './storage';

/** The sums' first values, then at `SPAN_OFFSET` where in a pixel the span starts. */
export const HEADER_BYTES = 64;
export const SPAN_OFFSET = 32;

export interface Packing {
  /** Input channels in a 32-bit word. */
  word: number;
  /** Input channels that a block reads from each pixel, and the first of them for each block. */
  span: number;
  starts: number[];
  blockBytes: number;
  /** What `packFilters` needs for one block's filters as floats. */
  spareBytes: number;
}

export function packingOf({ input, output, groups, window: { size } }: ConvLayer): Packing {
  const [inputs, outputs] = [input.channels / groups, output.channels / groups];
  const word = 4 / elementBytes(input);
  const ranges = times(output.lanes / BLOCK, (block) => ({
    start: Math.floor((Math.floor((block * BLOCK) / outputs) * inputs) / word) * word,
    end: Math.min(groups, Math.ceil(((block + 1) * BLOCK) / outputs)) * inputs,
  }));
  const span = roundUp(
    ranges.reduce((most, { start, end }) => Math.max(most, end - start), 0),
    word,
  );
  const weights = size[0] * size[1] * span * BLOCK;
  return {
    word,
    span,
    starts: ranges.map(({ start }) => Math.min(start, roundUp(input.channels, word) - span)),
    blockBytes: HEADER_BYTES + weights * (word > 1 ? 1 : 4),
    spareBytes: (BLOCK + weights) * 4,
  };
}

/** Four output channels' weights for one input channel, which is at `place` in its word. */
interface Weights extends Record<'to' | 'value', Local>, Record<'word' | 'half' | 'place', number> {
  factors: Local[];
  totals: Local[];
}

/** Floats are multiplied by their factors. Integers are added to their totals. */
export function storeWeights({ all }: Context, { to, word, half, place, value, factors, totals }: Weights): Code {
  if (word === 1) return v128.store(to, half * 16, v128.mul(value, factors[half] as Local));
  const total = totals[half] as Local;
  return [
    [total.set(v128.add(total, value)), value.set(v128.add(value, all(ROUNDER)))],
    times(4, (lane) => v128.storeByte(to, (half * 4 + lane) * word + place, value, lane * 4)),
  ];
}

/**
 * Packs one block. The input is eight factors, then eight filters of `height` channels by `width` taps.
 * For integers, it leaves each filter's sum in its factor's place.
 */
export function packKernel(word: number, target: Target): KernelCode {
  return assembleKernel(target, (context) => {
    const { int, vector, input, output } = context;
    const [tap, from, channelBytes, filterBytes] = several(4, int);
    const [value, factors, totals] = [vector(), times(2, vector), times(2, vector)];
    const move = (half: number, place: number): Code => [
      times(4, (lane) =>
        value.set(v128.loadLane(i32.add(from, i32.mul(filterBytes, half * 4 + lane)), 0, value, lane)),
      ),
      storeWeights(context, { to: output.at, word, half, place, value, factors, totals }),
    ];
    return [
      [channelBytes.set(i32.mul(input.width, 4)), filterBytes.set(i32.mul(channelBytes, input.height))],
      factors.map((factor, half) => factor.set(v128.load(input.at, half * 16))),
      repeat(tap, i32.add(input.at, BLOCK * 4), i32.add(input.at, BLOCK * 4, channelBytes), 4, [
        repeat(from, tap, i32.add(tap, filterBytes), 0, [
          times(word, (place) => [move(0, place), move(1, place), from.increase(channelBytes)]),
          output.at.increase(word === 1 ? BLOCK * 4 : BLOCK * word),
        ]),
      ]),
      totals.map((total, half) => v128.store(input.at, half * 16, total)),
    ];
  });
}

/** Floats start from the layer's bias. Integers start from what cancels the input's zero, given their filters' `sums`. */
export function writeHeader(
  { input, bias }: ConvLayer,
  memory: ArrayBufferLike,
  at: number,
  block: number,
  start: number,
  sums: Float32Array,
): void {
  const integers = new Int32Array(memory, at);
  integers[SPAN_OFFSET / 4] = start * elementBytes(input);
  // The kernel multiplies by a zero that each run chooses.
  const zero = input.integers?.grid ? 1 : input.integers?.zero;
  if (zero === undefined) new Float32Array(memory, at).set(bias.subarray(block * BLOCK, (block + 1) * BLOCK));
  else for (let lane = 0; lane < BLOCK; lane++) integers[lane] = -zero * (sums[lane] as number);
}

/** Floats take in the layer's scale. */
export function packFilters(
  layer: ConvLayer,
  packing: Packing,
  pack: Linked,
  { memory, spare, call }: Loading,
  at: number,
): void {
  const { input, output, groups, window, filters } = layer;
  const isMixed = mixesGroups(layer);
  const read = isMixed ? withSignedZeros(readerOf(filters), layer.scale) : readerOf(filters);
  const { span, starts, blockBytes, spareBytes } = packing;
  const [inputs, outputs, taps] = [input.channels / groups, output.channels / groups, window.size[0] * window.size[1]];
  const staged = new Float32Array(memory, spare, spareBytes / 4);
  for (const [block, start] of starts.entries()) {
    const [first, header] = [block * BLOCK, at + block * blockBytes];
    const last = Math.min(first + BLOCK, output.channels);
    if (span > inputs || last < first + BLOCK) staged.fill(0);
    for (let channel = first; channel < last; channel++) {
      const from = BLOCK + ((channel - first) * span + Math.floor(channel / outputs) * inputs - start) * taps;
      read(channel, staged.subarray(from, from + inputs * taps));
      staged[channel - first] = isMixed ? 1 : (layer.scale[channel] as number);
    }
    call(pack, { at: spare, height: span, width: taps }, { at: header + HEADER_BYTES });
    writeHeader(layer, memory, header, block, start, staged);
  }
}
