// Packs a dense layer's weights that lie as [in, out], which is how MatMul has them.
//
// A block's step is eight neighbours in one row, so nothing needs transposing. Rows are copied as they are into spare
// memory, a band at a time that stays in the second-level cache, and a kernel deals each band out to all the blocks.

import { type Code, i16x8, i32, i32x4, type Local, repeat, several, times, v128 } from '../assembler/code';
import type { Linked } from '../call';
import type { Loading } from '../emit/link';
import type { Target } from '../emit/target';
import { BLOCK, type ConvLayer, roundUp } from '../layers';
import { HEADER_BYTES, type Packing, storeWeights, writeHeader } from './filters';
import { assembleKernel, type KernelCode } from './kernel';

const BAND_BYTES = 256_000;
const ELEMENT_BYTES = { float32: 4, int8: 1, uint8: 1 };

/** How such weights lie. */
export interface Matrix {
  type: keyof typeof ELEMENT_BYTES;
  bytes: Uint8Array;
  rowBytes: number;
  bandRows: number;
  /** Three floats for each output channel, then a band, and room for the last block to read past its end. */
  spareBytes: number;
}

/** `undefined` for weights that are left to `packFilters`. */
export function matrixOf({ filters, input, output }: ConvLayer, { word }: Packing): Matrix | undefined {
  const { type, shape, bytes } = filters.weights;
  const isPlain = filters.axis === 1 && shape[0] === input.channels && input.channels % word === 0;
  if (!isPlain || !bytes || !(type === 'float32' || type === 'int8' || type === 'uint8')) return undefined;
  const rowBytes = output.channels * ELEMENT_BYTES[type];
  const bandRows = roundUp(BAND_BYTES / rowBytes, 4);
  return { type, bytes, rowBytes, bandRows, spareBytes: 4 * 4 * output.lanes + bandRows * rowBytes };
}

/**
 * Packs a band of `height` rows. The input is `width` factors, as many zeros and as many sums, which it adds to, and
 * then the rows. The output's `row` is the bytes from one block to the next.
 */
export function matrixKernel(type: Matrix['type'], word: number, target: Target): KernelCode {
  return assembleKernel(target, (context) => {
    const { int, vector, input, output } = context;
    const [length, channel, first, from, to] = several(5, int);
    const [value, factors, zeros, totals] = [vector(), times(2, vector), times(2, vector), times(2, vector)];
    const listAt = (list: number): Code[] => i32.add(channel, i32.mul(length, list));
    const loadBytes = type === 'int8' ? i16x8.loadInt8 : i16x8.loadUint8;
    const load = (half: number): Code =>
      type === 'float32' ? v128.load(from, half * 16) : v128.fromInts(i32x4.fromShorts(loadBytes(from, half * 4)));
    const move = (half: number, place: number): Code => [
      value.set(v128.sub(load(half), zeros[half] as Local)),
      storeWeights(context, { to, word, half, place, value, factors, totals }),
    ];
    return [
      [length.set(i32.mul(input.width, 4)), first.set(i32.add(input.at, i32.mul(length, 3)))],
      repeat(channel, input.at, i32.add(input.at, length), BLOCK * 4, [
        [factors, zeros, totals].map((pair, list) =>
          pair.map((each, half) => each.set(v128.load(listAt(list), half * 16))),
        ),
        to.set(output.at),
        repeat(from, first, i32.add(first, i32.mul(input.row, input.height)), 0, [
          times(word, (place) => [move(0, place), move(1, place), from.increase(input.row)]),
          to.increase(word === 1 ? BLOCK * 4 : BLOCK * word),
        ]),
        totals.map((total, half) => v128.store(listAt(2), half * 16, total)),
        [first.increase(BLOCK * ELEMENT_BYTES[type]), output.at.increase(output.row)],
      ]),
    ];
  });
}

export function packMatrix(
  layer: ConvLayer,
  { word, starts, blockBytes }: Packing,
  { bytes, rowBytes, bandRows }: Matrix,
  pack: Linked,
  { memory, spare, call }: Loading,
  at: number,
): void {
  const { lanes } = layer.output;
  const lists = new Float32Array(memory, spare, 3 * lanes).fill(0);
  lists.set(layer.scale);
  lists.set(layer.filters.zeros ?? [], lanes);
  const band = new Uint8Array(memory, spare + lists.byteLength);
  for (let row = 0; row < layer.input.channels; row += bandRows) {
    const rows = bytes.subarray(row * rowBytes, (row + bandRows) * rowBytes);
    band.set(rows);
    const input = { at: spare, row: rowBytes, height: rows.length / rowBytes, width: lanes };
    call(pack, input, { at: at + HEADER_BYTES + row * BLOCK * (word > 1 ? 1 : 4), row: blockBytes });
  }
  for (const block of starts.keys())
    writeHeader(layer, memory, at + block * blockBytes, block, 0, lists.subarray(2 * lanes + block * BLOCK));
}
