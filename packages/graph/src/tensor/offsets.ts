import { sizeOf } from '@inferloom/core';

/** An axis with the axes before it merged, and those after it too. */
export const around = (shape: number[], axis: number): [outer: number, length: number, inner: number] => [
  sizeOf(shape.slice(0, axis)),
  shape[axis] as number,
  sizeOf(shape.slice(axis + 1)),
];

/** Where each element of a view with these strides lies, in row-major order. */
export function offsetsOf(shape: number[], strides: number[]): Int32Array {
  const offsets = new Int32Array(sizeOf(shape));
  let done = 1;
  for (let axis = shape.length - 1; axis >= 0 && offsets.length > 0; axis--) {
    const [end, stride] = [done * (shape[axis] as number), strides[axis] as number];
    for (let i = done; i < end; i++) offsets[i] = (offsets[i - done] as number) + stride;
    done = end;
  }
  return offsets;
}
