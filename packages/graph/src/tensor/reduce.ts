import { sizeOf } from '@inferloom/core';
import { allocateLike, contiguous } from './move';
import { type NumberArray, transposed, type View } from './view';

export const sum = (row: NumberArray | number[]): number => (row as Float32Array).reduce((total, x) => total + x, 0);
export const max = (row: NumberArray): number =>
  (row as Float32Array).reduce((most, x) => Math.max(most, x), -Infinity);
export const norm = (row: NumberArray): number =>
  Math.sqrt((row as Float32Array).reduce((total, x) => total + x * x, 0));

/** As in NumPy, the first of equals wins, and so does a NaN, which must not go unnoticed. */
export function argMax(row: NumberArray): number {
  let best = 0;
  for (let i = 0; i < row.length; i++) {
    if (Number.isNaN(row[i])) return i;
    if ((row[i] as number) > (row[best] as number)) best = i;
  }
  return best;
}

/** One number for each position on the other axes, in row-major order. */
export function reduce(view: View, axes: number[], combine: (row: NumberArray) => number): NumberArray {
  const kept = [...view.shape.keys()].filter((axis) => !axes.includes(axis));
  const rows = transposed(view, [...kept, ...axes]);
  const [elements, length] = [contiguous(rows), sizeOf(rows.shape.slice(kept.length))];
  return allocateLike(elements, sizeOf(rows.shape.slice(0, kept.length))).map((_, i) =>
    combine(elements.subarray(i * length, (i + 1) * length)),
  );
}

/** Softmax over rows of `length` elements that lie `step` apart, in a new array. */
export function softmax<Data extends NumberArray>(source: Data, length = source.length, step = 1): Data {
  const [data, block] = [allocateLike(source, source.length), length * step];
  for (let start = 0; start < data.length; start += block) {
    for (let first = start, end = start + block; first < start + step; first++) {
      let [most, total] = [-Infinity, 0];
      for (let i = first; i < end; i += step) most = Math.max(most, source[i] as number);
      for (let i = first; i < end; i += step) {
        const power = Math.exp((source[i] as number) - most);
        data[i] = power;
        total += power;
      }
      for (let i = first; i < end; i += step) data[i] = (data[i] as number) / total;
    }
  }
  return data;
}

/** Scales each row of `length` elements to unit length, in a new array. A row of zeros stays as it is. */
export function normalise(source: Float32Array, length = source.length): Float32Array {
  const data = source.slice();
  for (let start = 0; start < data.length; start += length) {
    const divisor = norm(data.subarray(start, start + length)) || 1;
    for (let i = start; i < start + length; i++) data[i] = (data[i] as number) / divisor;
  }
  return data;
}
