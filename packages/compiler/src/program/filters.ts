import { elementsOf, floatReader } from '@inferloom/graph/constants';
import type { Constant } from '@inferloom/graph/graph';

/** A convolution's weights. They may still lie in the model's file, so a back end packs them and keeps no reference. */
export interface Filters {
  weights: Constant;
  /** The axis of the output channels. It is 1 only for a matrix. */
  axis: 0 | 1;
  /** For quantised weights: what to subtract from each output channel's. */
  zeros?: Float32Array;
  /** A bound on their magnitude, if they are whole numbers that fit an int8. */
  largest?: number;
  /** Of each eight channels, 0, 1, 4 and 5 cannot overflow 16 bits when they multiply bytes, and nor can the others. */
  sumsFitShorts?: boolean;
}

/** Writes one output channel's weights, as [in, height, width]. */
export type FilterReader = (channel: number, into: Float32Array) => void;

/** Reads weights where they lie, so that no second copy of them is made. */
export function readerOf({ weights, axis, zeros }: Filters): FilterReader {
  if (axis === 0 && weights.type === 'float32') {
    const read = floatReader(weights);
    return (channel, into) => read(channel * into.length, into);
  }
  const [data, columns] = [elementsOf(weights) as Float32Array, weights.shape[1] as number];
  return (channel, into) => {
    const { length } = into;
    if (axis === 0) into.set(data.subarray(channel * length, (channel + 1) * length));
    else for (let row = 0; row < length; row++) into[row] = data[row * columns + channel] as number;
    const zero = zeros?.[channel];
    if (zero) for (let i = 0; i < length; i++) into[i] = (into[i] as number) - zero;
  };
}

/** Where the last of the weights' bytes lies in a file, or 0 if they lie elsewhere. */
export function endIn(file: ArrayBuffer | undefined, { bytes, blocks }: Partial<Constant> = {}): number {
  if (blocks) return Math.max(...[blocks.codes, blocks.scales, blocks.zeros].map((each) => endIn(file, each)));
  return bytes && bytes.buffer === file ? bytes.byteOffset + bytes.length : 0;
}
