// Arithmetic on the lengths of axes, some of which are known only at run time.
import { sizeOf } from '@inferloom/core';
import { invalid } from '../errors';

/**
 * A length, or the name of a free one. Equal names are equal lengths. A product has one spelling, as in `8×h×w`, so
 * that [N,8,2] reshaped to [-1,16] still starts with N.
 */
export type Dim = number | string;

/** More never cancel in a real network, and squaring would double them each time. */
const MAX_FACTORS = 8;

/** A page may load several copies of this module, whose names must differ. */
const STEM = Math.random().toString(36).slice(2, 8);
let unknowns = 0;

/** A free length that is not known to equal any other. */
export const unknown = (): string => `?${STEM}${unknowns++}`;
export const isKnown = (dim: Dim | undefined): dim is number => typeof dim === 'number';
export const mayEqual = (a: Dim | undefined, b: Dim | undefined): boolean => !isKnown(a) || !isKnown(b) || a === b;
export const isSameShape = (a: Dim[], b: Dim[]): boolean =>
  a.length === b.length && a.every((dim, axis) => dim === b[axis]);
export const show = (shape: readonly Dim[]): string => `[${shape.map((dim) => (isKnown(dim) ? dim : '?'))}]`;

export function count(length: number, from = 0): number[] {
  const numbers = [];
  for (let index = 0; index < length; index++) numbers.push(from + index);
  return numbers;
}

function factorsOf(dim: Dim): [factor: number, names: string[]] {
  const [first, ...names] = String(dim).split('×');
  return isKnown(dim) || names.length > 0 ? [Number(first), names] : [1, [dim]];
}

/** How many free lengths it is the product of. */
export const namesIn = (dim: Dim): number => factorsOf(dim)[1].length;

function spell(factor: number, names: string[]): Dim {
  if (factor === 0 || names.length === 0) return factor;
  return (factor === 1 && names.length === 1 ? names : [factor, ...names.sort()]).join('×');
}

export function product(dims: readonly Dim[]): Dim {
  if (dims.every(isKnown)) return sizeOf(dims);
  const parts = dims.map(factorsOf);
  const names = parts.flatMap((part) => part[1]);
  return names.length > MAX_FACTORS ? unknown() : spell(sizeOf(parts.map((part) => part[0])), names);
}

/** `undefined` unless the division is sure to be exact. */
export function quotient(dividend: Dim, divisor: Dim): Dim | undefined {
  const [[above, names], [below, cancelled]] = [factorsOf(dividend), factorsOf(divisor)];
  for (const name of cancelled) {
    if (!names.includes(name)) return undefined;
    names.splice(names.indexOf(name), 1);
  }
  return above % below === 0 ? spell(above / below, names) : undefined;
}

export const total = (dims: readonly Dim[]): Dim =>
  dims.every(isKnown) ? dims.reduce((sum, dim) => sum + dim, 0) : unknown();

/** By NumPy's rule. */
export function broadcastShapes(shapes: Dim[][]): Dim[] {
  const rank = Math.max(...shapes.map(({ length }) => length));
  return count(rank).map((axis) => {
    const dims = shapes.map((shape) => shape.at(axis - rank) ?? 1).filter((dim) => dim !== 1);
    const known = dims.find(isKnown);
    if (!dims.every((dim) => mayEqual(dim, known))) invalid(`${shapes.map(show).join(' and ')} do not broadcast`);
    return known ?? (dims.every((dim) => dim === dims[0]) ? (dims[0] ?? 1) : unknown());
  });
}

/** Counts a negative axis from the end. */
export function axisIn(rank: number, axis: number | undefined): number {
  if (axis === undefined || !Number.isInteger(axis) || axis < -rank || axis >= rank)
    return invalid(`there is no axis ${axis} among ${rank} dimensions`);
  return axis < 0 ? axis + rank : axis;
}
