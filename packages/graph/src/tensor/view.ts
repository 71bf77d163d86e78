// The tensor library. It checks nothing: its callers, the operators and the steps, have their own errors to give.
import type { TensorData } from '@inferloom/core';

/** What arithmetic works on. Integers wider than a byte are mostly shapes and indices, which a double holds. */
export type NumberArray = Float32Array | Float64Array | Int8Array | Uint8Array;

/** What can be moved: any typed array, or a plain array. */
export type Elements = TensorData | unknown[];

/** A tensor, row-major unless it has strides. With them, transposing, slicing and broadcasting copy nothing. */
export interface View<Data extends Elements = NumberArray> {
  shape: number[];
  data: Data;
  strides?: number[];
  /** Only with `strides`. */
  offset?: number;
}

/** `length` elements along an axis, `step` apart. */
export interface Range {
  axis: number;
  start: number;
  length: number;
  step?: number;
}

export function stridesOf({ shape, strides }: Pick<View, 'shape' | 'strides'>): number[] {
  if (strides) return strides;
  const own = shape.map(() => 1);
  for (let axis = shape.length - 1; axis > 0; axis--) own[axis - 1] = (own[axis] as number) * (shape[axis] as number);
  return own;
}

export function transposed<Data extends Elements>(view: View<Data>, order: number[]): View<Data> {
  const pick = (values: number[]): number[] => order.map((axis) => values[axis] as number);
  return { data: view.data, offset: view.offset, shape: pick(view.shape), strides: pick(stridesOf(view)) };
}

export function sliced<Data extends Elements>(view: View<Data>, { axis, start, length, step = 1 }: Range): View<Data> {
  const strides = stridesOf(view);
  const stride = strides[axis] as number;
  return {
    data: view.data,
    offset: (view.offset ?? 0) + start * stride,
    shape: view.shape.with(axis, length),
    strides: strides.with(axis, stride * step),
  };
}

/** Each axis that only repeats is 1 long. `broadcast` undoes it. */
export function compact<Data extends Elements>(view: View<Data>): View<Data> {
  const { strides } = view;
  if (!strides) return view;
  const shape = view.shape.map((length, axis) => (strides[axis] ? length : Math.min(1, length)));
  return { data: view.data, offset: view.offset, shape, strides };
}

export function broadcast<Data extends Elements>(view: View<Data>, shape: number[]): View<Data> {
  if (view.shape.length === shape.length && shape.every((length, axis) => length === view.shape[axis])) return view;
  const [own, skipped] = [stridesOf(view), shape.length - view.shape.length];
  const strides = shape.map((_, axis) =>
    (view.shape[axis - skipped] ?? 1) === 1 ? 0 : (own[axis - skipped] as number),
  );
  return { data: view.data, offset: view.offset, shape, strides };
}
