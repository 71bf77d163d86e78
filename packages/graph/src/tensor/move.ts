import { sizeOf } from '@inferloom/core';
import { type Elements, sliced, stridesOf, type View } from './view';
import { type Axis, planWalk } from './walk';

/** A transpose copies this many columns at a time, so that their cache lines serve the next rows too. */
const TILE = 96;

export const allocateLike = <Data extends Elements>(data: Data, length: number): Data =>
  new (data.constructor as new (length: number) => Data)(length);

/** Copies between two views of one shape. */
export const copyInto = (target: View<Elements>, source: View<Elements>): void =>
  planCopy(target, source)([target.offset ?? 0, source.offset ?? 0]);

const planCopy = (target: View<Elements>, source: View<Elements>): ((starts: number[]) => void) =>
  planWalk([target, source], (starts, rows, columns) =>
    copyPlane(target.data as Float32Array, source.data as Float32Array, starts, rows, columns),
  );

function copyPlane(target: Float32Array, source: Float32Array, starts: number[], rows: Axis, columns: Axis): void {
  const { length } = columns;
  // Destructuring an array is slow enough to show in a gather of short rows.
  const toStep = columns.steps[0] as number;
  const fromStep = columns.steps[1] as number;
  const isBlock = toStep === 1 && fromStep === 1 && length > TILE && !Array.isArray(source);
  const isFloat = source instanceof Float32Array;
  for (let first = 0; first < length; first += isBlock ? length : TILE) {
    const count = Math.min(TILE, length - first);
    for (let row = 0; row < rows.length; row++) {
      const to = (starts[0] as number) + row * (rows.steps[0] as number) + first * toStep;
      const from = (starts[1] as number) + row * (rows.steps[1] as number) + first * fromStep;
      if (isBlock) target.set(source.subarray(from, from + length), to);
      // Floats have a loop of their own, since one that has seen many kinds of array is several times slower.
      else if (isFloat) for (let i = 0; i < count; i++) target[to + i * toStep] = source[from + i * fromStep] as number;
      else for (let i = 0; i < count; i++) target[to + i * toStep] = source[from + i * fromStep] as number;
    }
  }
}

/** The elements in row-major order. Without strides, that is the view's own array. */
export function contiguous<Data extends Elements>(view: View<Data>): Data {
  if (!view.strides) return view.data;
  const data = allocateLike(view.data, sizeOf(view.shape));
  copyInto({ shape: view.shape, data }, view);
  return data;
}

/** A single part is returned as it is. */
export function concatenate<Data extends Elements>(parts: readonly View<Data>[], axis: number): View<Data> {
  const first = parts[0] as View<Data>;
  if (parts.length === 1) return first;
  const total = parts.reduce((sum, { shape }) => sum + (shape[axis] as number), 0);
  const shape = first.shape.with(axis, total);
  const result = { shape, data: allocateLike(first.data, sizeOf(shape)) };
  let start = 0;
  for (const part of parts) {
    const length = part.shape[axis] as number;
    copyInto(sliced(result, { axis, start, length }), part);
    start += length;
  }
  return result;
}

/** The slices at these indices along an axis, in that order. A negative index counts from the end. */
export function gather<Data extends Elements>(view: View<Data>, axis: number, indices: ArrayLike<number>): View<Data> {
  const shape = view.shape.with(axis, indices.length);
  const result = { shape, data: allocateLike(view.data, sizeOf(shape)) };
  const first = { axis, start: 0, length: 1 };
  const copy = planCopy(sliced(result, first), sliced(view, first));
  const [to, from] = [stridesOf(result)[axis] as number, stridesOf(view)[axis] as number];
  for (let i = 0; i < indices.length; i++) {
    const index = indices[i] as number;
    copy([i * to, (view.offset ?? 0) + (index < 0 ? index + (view.shape[axis] as number) : index) * from]);
  }
  return result;
}
