// Weights whose zero is not their type's middle, as in uint8 models, may not fit the int8 of a dot product.
//
// They are stored less that middle instead, and each then lacks the same offset, the middle less its zero. What a sum
// lacks is that offset times the total of the window's activations. One more block, whose weights are all 1, gives a
// tile those totals.

import { filled } from '../../program/kernels';
import { i32, i32x4, type Local } from '../assembler/code';
import { BLOCK, type ConvLayer } from '../layers';
import type { Method } from './conv';
import { HEADER_BYTES, type Packing, writeHeader } from './filters';

const middleOf = ({ filters }: ConvLayer): number => (filters.weights.type === 'uint8' ? 128 : 0);

/** The layer with its weights as they are stored. */
export const centred = (layer: ConvLayer): ConvLayer => ({
  ...layer,
  filters: { ...layer.filters, zeros: filled(layer.output.channels, middleOf(layer)), largest: 128 },
});

/** `layer` has its own zeros, and `method` is for the centred one. */
export function withOffsets(method: Method, layer: ConvLayer, { starts, blockBytes }: Packing): Method {
  const whole = Int32Array.from(layer.filters.zeros ?? [], (zero) => middleOf(layer) - zero);
  const offsets = new Float32Array(whole.buffer);
  const sums: Method['sums'] = (context, summing) => {
    const { tile, pixels, weights, channel } = summing;
    const [{ once, each }, totals] = [method.sums(context, summing), pixels.map(context.vector)];
    const lacking = (pixel: number, lane: number) =>
      i32x4.mul(totals[pixel] as Local, context.perChannel(offsets, channel, lane));
    return {
      once: [
        [once, weights.set(i32.add(context.data, starts.length * blockBytes)), channel.set(layer.output.lanes), each],
        tile.each((sum, pixel, lane) => (lane === 0 ? (totals[pixel] as Local).set(sum) : [])),
      ],
      each: [each, tile.each((sum, pixel, lane) => sum.set(i32x4.add(sum, lacking(pixel, lane))))],
    };
  };
  return { ...method, sums, extraBlocks: 1 };
}

/** Writes that block, after the layer's own at `data`. Spare lanes get no weight. */
export function packOnes(layer: ConvLayer, packing: Packing, memory: ArrayBufferLike, data: number): void {
  const { word, span, starts, blockBytes } = packing;
  const [{ channels }, at] = [layer.input, data + starts.length * blockBytes];
  const ones = new Int8Array(memory, at + HEADER_BYTES, blockBytes - HEADER_BYTES);
  for (let i = 0; i < ones.length; i++) {
    const channel = (Math.floor(i / (BLOCK * word)) * word + (i % word)) % span;
    ones[i] = channel < channels ? 1 : 0;
  }
  writeHeader(layer, memory, at, starts.length, 0, filled(BLOCK, (ones.length / BLOCK / span) * channels));
}
