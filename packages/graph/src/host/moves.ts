// Operators that only move elements.

import { mismatch } from '@inferloom/compiler/errors';
import { sizeOf } from '@inferloom/core';
import type { GraphNode } from '@inferloom/formats/onnx/graph';
import {
  allocateLike,
  axisOf,
  broadcast,
  commonShape,
  copyInto,
  elementsOf,
  type HostArray,
  type HostOperator,
  listOf,
  narrowed,
  transposed,
} from './array';

type Attributes = GraphNode['attributes'];

/** Newer opsets give as an input what older ones gave as an attribute. */
export const given = (input: HostArray | undefined, attribute: unknown): number[] | undefined =>
  listOf(input) ?? (attribute as number[] | undefined);

/** Operators that keep the order of elements, as the shape that each gives. */
export const RESHAPES: Record<string, (shape: number[], attributes: Attributes, second?: HostArray) => number[]> = {
  Reshape(shape, { allowzero }, target) {
    const lengths = (listOf(target) ?? []).map((length, axis) => (length || allowzero ? length : (shape[axis] ?? 0)));
    const known = sizeOf(lengths.filter((length) => length !== -1));
    return lengths.map((length) => (length === -1 ? sizeOf(shape) / known : length));
  },
  Flatten: (shape, { axis = 1 }) => [sizeOf(shape.slice(0, Number(axis))), sizeOf(shape.slice(Number(axis)))],
  Squeeze(shape, attributes, second) {
    const axes = given(second, attributes.axes)?.map((axis) => axisOf(axis, shape.length));
    return shape.filter((length, axis) => (axes ? !axes.includes(axis) : length !== 1));
  },
  Unsqueeze(shape, attributes, second) {
    const added = given(second, attributes.axes) ?? [];
    const axes = added.map((axis) => axisOf(axis, shape.length + added.length)).sort((a, b) => a - b);
    return axes.reduce((result, axis) => result.toSpliced(axis, 0, 1), shape);
  },
};

function reshaped(array: HostArray, shape: number[]): HostArray {
  if (sizeOf(shape) !== sizeOf(array.shape) || !shape.every((length) => Number.isInteger(length) && length >= 0))
    mismatch(`a tensor of shape [${array.shape}] cannot take the shape that the model asks for`);
  return { shape, data: elementsOf(array) };
}

export function concatenate(parts: HostArray[], along: unknown): HostArray {
  const [first] = parts as [HostArray];
  if (parts.length === 1) return first;
  const axis = axisOf(along, first.shape.length);
  const lengthOf = ({ shape }: HostArray): number => shape[axis] as number;
  const shape = first.shape.with(
    axis,
    parts.reduce((total, part) => total + lengthOf(part), 0),
  );
  const result = { shape, data: allocateLike(first.data, sizeOf(shape)) };
  let start = 0;
  for (const part of parts) {
    const target = narrowed(result, axis, start, lengthOf(part));
    if (String(target.shape) !== String(part.shape)) mismatch('two branches of the model differ in size');
    copyInto(target, part);
    start += lengthOf(part);
  }
  return result;
}

export interface Cut {
  axis: number;
  start: number;
  length: number;
  step: number;
}

export function cutsOf(shape: number[], attributes: Attributes, operands: (HostArray | undefined)[]): Cut[] {
  const [starts = [], ends, axes, steps] = ['starts', 'ends', 'axes', 'steps'].map((name, index) =>
    given(operands[index], attributes[name]),
  );
  return starts.map((first, index) => {
    const [axis, step] = [axisOf(axes?.[index] ?? index, shape.length), steps?.[index] ?? 1];
    const whole = shape[axis] as number;
    const clamp = (position: number, least: number): number =>
      Math.max(least, Math.min(position < 0 ? position + whole : position, step > 0 ? whole : whole - 1));
    const [start, end] = [clamp(first, 0), clamp(ends?.[index] ?? 0, step > 0 ? 0 : -1)];
    return { axis, start, length: Math.max(0, Math.ceil((end - start) / step)), step };
  });
}

/** The cut that makes output `index` of a split into `count`. */
export function splitOf(
  shape: number[],
  attributes: Attributes,
  sizes: HostArray | undefined,
  index: number,
  count: number,
): Cut {
  const axis = axisOf(attributes.axis ?? 0, shape.length);
  const whole = shape[axis] as number;
  const even = Math.ceil(whole / count);
  const lengths =
    given(sizes, attributes.split) ?? Array.from({ length: count }, (_, i) => Math.min(even, whole - i * even));
  const before = (end: number): number => lengths.slice(0, end).reduce((total, length) => total + length, 0);
  if (before(count) !== whole || lengths.some((length) => length < 0)) mismatch('a split does not add up');
  return { axis, start: before(index), length: lengths[index] as number, step: 1 };
}

const applyCut = (array: HostArray, { axis, start, length, step }: Cut): HostArray =>
  narrowed(array, axis, start, length, step);

const gather: HostOperator = (attributes) => (array, indices) => {
  const axis = axisOf(attributes.axis ?? 0, array.shape.length);
  const picked = (listOf(indices) ?? []).map((index) =>
    narrowed(array, axis, axisOf(index, array.shape[axis] as number), 1),
  );
  const shape = array.shape.toSpliced(axis, 1, ...(indices?.shape ?? []));
  return reshaped(picked.length > 0 ? concatenate(picked, axis) : narrowed(array, axis, 0, 0), shape);
};

export const MOVES: Record<string, HostOperator> = {
  ...Object.fromEntries(
    Object.entries(RESHAPES).map(([op, shapeOf]): [string, HostOperator] => [
      op,
      (attributes) => (array, second) => reshaped(array, shapeOf(array.shape, attributes, second)),
    ]),
  ),
  Transpose:
    ({ perm }) =>
    (array) =>
      transposed(array, (perm as number[] | undefined) ?? [...array.shape.keys()].reverse()),
  Concat:
    ({ axis }) =>
    (...parts) =>
      concatenate(parts as HostArray[], axis),
  Slice:
    (attributes) =>
    (array, ...rest) =>
      cutsOf(array.shape, attributes, rest).reduce(applyCut, array),
  Split:
    (attributes, { index, count }) =>
    (array, sizes) =>
      applyCut(array, splitOf(array.shape, attributes, sizes, index, count)),
  Gather: gather,
  Expand: () => (array, shape) => broadcast(array, commonShape(array.shape, listOf(shape) ?? [])),
};
