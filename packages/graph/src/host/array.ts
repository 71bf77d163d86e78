// The tensors of the host: plain TypeScript that folds constants at load, and runs a network's tail.

import { mismatch } from '@inferloom/compiler/errors';
import { sizeOf } from '@inferloom/core';
import type { Elements, GraphNode } from '@inferloom/formats/onnx/graph';

/** With strides it is a view, so transposing, slicing and broadcasting move nothing. */
export interface HostArray {
  shape: number[];
  data: Elements;
  strides?: number[];
  offset?: number;
}

/** An operand that a node leaves out is `undefined`. */
export type Compute = (first: HostArray, ...rest: (HostArray | undefined)[]) => HostArray;

/** Checks a node's attributes, and gives the way to compute its output number `index` of `count`. */
export type HostOperator = (
  attributes: GraphNode['attributes'],
  node: { opset: number; index: number; count: number },
) => Compute;

export const stridesOf = ({ shape, strides }: Omit<HostArray, 'data'>): number[] =>
  strides ?? shape.map((_, axis) => sizeOf(shape.slice(axis + 1)));

export const allocateLike = (data: Elements, length: number): Elements =>
  new (data.constructor as new (length: number) => Elements)(length);

export const integers = (values: number[], shape = [values.length]): HostArray => ({
  shape,
  data: Float64Array.from(values),
});

export function axisOf(axis: unknown, rank: number): number {
  const index = Number(axis) < 0 ? Number(axis) + rank : Number(axis);
  return index >= 0 && index < rank ? index : mismatch(`a tensor has no axis ${axis}`);
}

/** A length, and the strides along it in the target and the source. */
interface Axis {
  length: number;
  to: number;
  from: number;
}

/** A transpose goes so many columns at a time, whose cache lines then serve the next rows too. */
const STRIPE = 96;

/** Copies between two views of one shape. */
export function copyInto(target: HostArray, source: HostArray): void {
  const [toStrides, fromStrides] = [stridesOf(target), stridesOf(source)];
  const axes: Axis[] = [];
  for (const [axis, length] of source.shape.entries()) {
    const [to, from, outer] = [toStrides[axis] as number, fromStrides[axis] as number, axes.at(-1)];
    // Axes that continue one another are walked as one.
    if (outer && outer.to === to * length && outer.from === from * length)
      Object.assign(outer, { length: outer.length * length, to, from });
    else if (length !== 1) axes.push({ length, to, from });
  }
  while (axes.length < 2) axes.unshift({ length: 1, to: 0, from: 0 });
  const [rows, columns] = axes.splice(-2) as [Axis, Axis];
  const walk = (depth: number, to: number, from: number): void => {
    const axis = axes[depth];
    if (!axis) copyPlane(target.data, to, source.data, from, rows, columns);
    else for (let i = 0; i < axis.length; i++) walk(depth + 1, to + i * axis.to, from + i * axis.from);
  };
  walk(0, target.offset ?? 0, source.offset ?? 0);
}

function copyPlane(
  into: Elements,
  toStart: number,
  outOf: Elements,
  fromStart: number,
  rows: Axis,
  columns: Axis,
): void {
  const { length, to: toStep, from: fromStep } = columns;
  const isRun = toStep === 1 && fromStep === 1 && length > STRIPE;
  for (let first = 0; first < length; first += isRun ? length : STRIPE) {
    const count = Math.min(STRIPE, length - first);
    let [to, from] = [toStart + first * toStep, fromStart + first * fromStep];
    for (let row = 0; row < rows.length; row++, to += rows.to, from += rows.from) {
      if (isRun) into.set(outOf.subarray(from, from + length), to);
      else for (let i = 0; i < count; i++) into[to + i * toStep] = outOf[from + i * fromStep] as number;
    }
  }
}

/** Its elements in order, which may be its own. */
export function elementsOf(array: HostArray): Elements {
  if (!array.strides) return array.data;
  const data = allocateLike(array.data, sizeOf(array.shape));
  copyInto({ shape: array.shape, data }, array);
  return data;
}

export const listOf = (array?: HostArray): number[] | undefined => array && [...elementsOf(array)];

export function transposed(array: HostArray, order: number[]): HostArray {
  const pick = (values: number[]): number[] => order.map((axis) => values[axis] as number);
  if (String(order.toSorted((a, b) => a - b)) !== String([...array.shape.keys()])) mismatch('a transpose does not fit');
  return { data: array.data, offset: array.offset, shape: pick(array.shape), strides: pick(stridesOf(array)) };
}

/** `length` elements along an axis, `step` apart. */
export function narrowed(array: HostArray, axis: number, start: number, length: number, step = 1): HostArray {
  const strides = stridesOf(array);
  const stride = strides[axis] as number;
  const offset = (array.offset ?? 0) + start * stride;
  return {
    data: array.data,
    offset,
    shape: array.shape.with(axis, length),
    strides: strides.with(axis, stride * step),
  };
}

export function commonShape(...shapes: number[][]): number[] {
  const rank = Math.max(...shapes.map(({ length }) => length));
  return Array.from({ length: rank }, (_, axis) => {
    const [length = 1, ...others] = shapes
      .map((shape) => shape[axis - rank + shape.length] ?? 1)
      .filter((each) => each !== 1);
    return others.every((each) => each === length) ? length : mismatch(`the shapes [${shapes.join('] and [')}] differ`);
  });
}

export function broadcast(array: HostArray, shape: number[]): HostArray {
  if (String(array.shape) === String(shape)) return array;
  const [own, skipped] = [stridesOf(array), shape.length - array.shape.length];
  const strides = shape.map((_, axis) =>
    (array.shape[axis - skipped] ?? 1) === 1 ? 0 : (own[axis - skipped] as number),
  );
  return { data: array.data, offset: array.offset, shape, strides };
}
