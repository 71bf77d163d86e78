// Lays out a convolution's weights as [tap, input, output], with a group's inputs and its outputs padded to whole quads.
// Neighbouring threads then read neighbouring weights, and a dense layer's matrix needs no packing at all.

import { sizeOf } from '@inferloom/core';
import { bytesOf } from '@inferloom/graph/constants';
import { readerOf } from '../../program/filters';
import type { ConvLayer } from '../../program/kernels';
import type { LazyMatrix } from '../artifact';
import { type MatrixLayer, quadsIn } from '../layers';

/** So many outputs are packed together, so that each line of the cache is written once. */
const BLOCK = 16;

/** Where each of the layer's outputs lies once its groups are padded. */
export function lanesOf({ channels }: { channels: number }, groups: number): number[] {
  const width = channels / groups;
  return Array.from({ length: channels }, (_, at) => Math.floor(at / width) * 4 * quadsIn(width) + (at % width));
}

export function spread(values: Float32Array, lanes: number[], length: number): Float32Array {
  const padded = new Float32Array(length);
  for (const [channel, lane] of lanes.entries()) padded[lane] = values[channel] as number;
  return padded;
}

function transpose(layer: ConvLayer, into: Float32Array | Uint8Array, width: number): Uint8Array {
  const { filters, input, output, groups, window } = layer;
  const [inputs, taps, lanes] = [input.channels / groups, sizeOf(window.size), lanesOf(output, groups)];
  const read = readerOf(into instanceof Uint8Array ? { ...filters, zeros: undefined } : filters);
  const [length, depth] = [inputs * taps, 4 * quadsIn(inputs)];
  const rows = new Float32Array(BLOCK * length);
  for (let first = 0; first < output.channels; first += BLOCK) {
    const own = Int32Array.from(lanes.slice(first, first + BLOCK));
    for (const row of own.keys()) read(first + row, rows.subarray(row * length, (row + 1) * length));
    for (let channel = 0, from = 0; channel < inputs; channel++) {
      for (let tap = 0; tap < taps; tap++, from++) {
        const to = (tap * depth + channel) * width;
        for (let row = 0; row < own.length; row++)
          into[to + (own[row] as number)] = rows[row * length + from] as number;
      }
    }
  }
  return bytesOf(into);
}

/** 8-bit weights stay as they are, and all others become floats. */
export function packMatrix(layer: ConvLayer): Pick<MatrixLayer, 'bytes'> & { matrix: LazyMatrix } {
  const { filters, input, output, groups, window } = layer;
  const { type, bytes, blocks } = filters.weights;
  const width = groups * 4 * quadsIn(output.channels / groups);
  const elements = sizeOf(window.size) * 4 * quadsIn(input.channels / groups) * width;
  const Elements = type === 'int8' || type === 'uint8' ? Uint8Array : Float32Array;
  const isPacked = filters.axis === 1 && sizeOf(window.size) === 1 && width === output.channels && groups === 1;
  const isUsable = Elements === Uint8Array || (type === 'float32' && !blocks && !filters.zeros);
  const matrix: LazyMatrix = {
    length: elements * Elements.BYTES_PER_ELEMENT,
    pack: () => (isPacked && isUsable && bytes ? bytes : transpose(layer, new Elements(elements), width)),
  };
  if (Elements === Float32Array) return { matrix };
  const middle = type === 'int8' ? 128 : 0;
  const zeros = (filters.zeros ?? new Float32Array(output.channels)).map((zero) => zero + middle);
  return { matrix, bytes: { zeros: spread(zeros, lanesOf(output, groups), width), flip: middle * 0x0101_0101 } };
}

export function packTaps(layer: ConvLayer): Float32Array {
  const [{ channels }, read] = [layer.output, readerOf(layer.filters)];
  const [own, width] = [new Float32Array(sizeOf(layer.window.size)), 4 * quadsIn(channels)];
  const taps = new Float32Array(own.length * width);
  for (let channel = 0; channel < channels; channel++) {
    read(channel, own);
    for (let tap = 0; tap < own.length; tap++) taps[tap * width + channel] = own[tap] as number;
  }
  return taps;
}
