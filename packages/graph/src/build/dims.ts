import { invalid } from './problems';

/** A length that only a run settles: a product of unknowns, so that [N,8,2] reshaped to [-1,16] still starts with N. */
export interface Free {
  factor: number;
  unknowns: symbol[];
}

export type Dim = number | Free;

/** More are never cancelled again in a real network, and squaring would double them each time. */
const MOST_UNKNOWNS = 8;

export const isKnown = (dim: Dim | undefined): dim is number => typeof dim === 'number';
export const unknown = (): Free => ({ factor: 1, unknowns: [Symbol()] });
export const show = (shape: readonly Dim[]): string => `[${shape.map((dim) => (isKnown(dim) ? dim : '?'))}]`;

const split = (dim: Dim): Free => (isKnown(dim) ? { factor: dim, unknowns: [] } : dim);
const join = (factor: number, unknowns: symbol[]): Dim => (factor && unknowns.length ? { factor, unknowns } : factor);

export function product(dims: readonly Dim[]): Dim {
  const parts = dims.map(split);
  const unknowns = parts.flatMap((part) => part.unknowns);
  const factor = parts.reduce((total, part) => total * part.factor, 1);
  return unknowns.length > MOST_UNKNOWNS ? unknown() : join(factor, unknowns);
}

/** `undefined` unless the division is sure to be exact. */
export function quotient(dividend: Dim, divisor: Dim): Dim | undefined {
  const [above, below] = [split(dividend), split(divisor)];
  const left = [...above.unknowns];
  for (const each of below.unknowns) {
    if (!left.includes(each)) return undefined;
    left.splice(left.indexOf(each), 1);
  }
  return above.factor % below.factor === 0 ? join(above.factor / below.factor, left) : undefined;
}

export function isSame(a: Dim | undefined, b: Dim | undefined): boolean {
  return a === b || (a !== undefined && b !== undefined && quotient(a, b) === 1);
}

export const isSameShape = (a: Dim[], b: Dim[]): boolean =>
  a.length === b.length && a.every((dim, axis) => isSame(dim, b[axis]));

export const mayEqual = (a: Dim | undefined, b: Dim | undefined): boolean => !isKnown(a) || !isKnown(b) || a === b;

export function mapKnown(dim: Dim | undefined, work: (length: number) => number): Dim {
  return isKnown(dim) ? work(dim) : unknown();
}

/** By NumPy's rule. */
export function broadcastShapes(shapes: Dim[][]): Dim[] {
  const rank = Math.max(...shapes.map(({ length }) => length));
  return Array.from({ length: rank }, (_, axis) => {
    const dims = shapes.map((shape) => shape.at(axis - rank) ?? 1).filter((dim) => dim !== 1);
    const known = dims.find(isKnown);
    if (!dims.every((dim) => mayEqual(dim, known))) invalid(`${shapes.map(show).join(' and ')} do not broadcast`);
    return known ?? (dims.every((dim) => isSame(dim, dims[0])) ? (dims[0] ?? 1) : unknown());
  });
}

/** Counts a negative axis from the end. */
export function axisIn(rank: number, axis: number | undefined): number {
  if (axis === undefined || !Number.isInteger(axis) || axis < -rank || axis >= rank)
    return invalid(`there is no axis ${axis} among ${rank} dimensions`);
  return axis < 0 ? axis + rank : axis;
}

export const count = (length: number, from = 0): number[] => Array.from({ length }, (_, index) => from + index);
