import { type ElementType, sizeOf } from '@inferloom/core';
import { allocateNumbers, castTo, isFloat } from './cast';
import { broadcast, type View } from './view';
import { type Axis, planWalk } from './walk';

export type ElementFunction = (a: number, b: number, c: number) => number;

export const sigmoid = (x: number): number => 1 / (1 + Math.exp(-x));
export const clamp = (x: number, least: number, most: number): number => Math.min(Math.max(x, least), most);

// `map` is several times faster on these than on other functions.
export const add = (a: number, b: number): number => a + b;
export const subtract = (a: number, b: number): number => a - b;
export const multiply = (a: number, b: number): number => a * b;
export const divide = (a: number, b: number): number => a / b;
export const dequantise: ElementFunction = (code, scale, zero) => (code - zero) * scale;

type Cells = Record<number, number>;
type Four<Item> = [Item, Item, Item, Item];

/** `arrays` are the result and three operands. A loop is fast while it sees one function and few kinds of array. */
function mapPlane(apply: ElementFunction, arrays: Four<Cells>, starts: number[], rows: Axis, columns: Axis): void {
  const [result, a, b, c] = arrays;
  const [step, di, dj, dk] = columns.steps as Four<number>;
  const known = a instanceof Float32Array && b instanceof Float32Array && result instanceof Float32Array && apply;
  for (let row = 0; row < rows.length; row++) {
    const startOf = (view: number): number => (starts[view] as number) + row * (rows.steps[view] as number);
    let to = startOf(0);
    let i = startOf(1);
    let j = startOf(2);
    let k = startOf(3);
    let n = columns.length;
    if (known === add) for (; n--; to += step, i += di, j += dj) result[to] = (a[i] as number) + (b[j] as number);
    else if (known === subtract)
      for (; n--; to += step, i += di, j += dj) result[to] = (a[i] as number) - (b[j] as number);
    else if (known === multiply)
      for (; n--; to += step, i += di, j += dj) result[to] = (a[i] as number) * (b[j] as number);
    else if (known === divide)
      for (; n--; to += step, i += di, j += dj) result[to] = (a[i] as number) / (b[j] as number);
    else if (apply === dequantise)
      for (; n--; to += step, i += di, j += dj, k += dk)
        result[to] = dequantise(a[i] as number, b[j] as number, c[k] as number);
    else
      for (; n--; to += step, i += di, j += dj, k += dk)
        result[to] = apply(a[i] as number, b[j] as number, c[k] as number);
  }
}

/**
 * Applies a function to the elements of up to three operands, broadcast to the result's shape. Along an axis where all
 * of them only repeat, so does the result, which then has strides.
 */
export function map(
  apply: ElementFunction,
  operands: View[],
  { type, shape }: { type: ElementType; shape: number[] },
): View {
  const [a, b = a, c = a] = operands.map((view) => broadcast(view, shape)) as [View, View?, View?];
  const distinct = shape.map((length, axis) =>
    [a, b, c].every(({ strides }) => strides?.[axis] === 0) ? Math.min(length, 1) : length,
  );
  const result = { shape: distinct, data: allocateNumbers(type, sizeOf(distinct)) };
  const cast = !isFloat(type) && castTo(type);
  const compute: ElementFunction = cast ? (x, y, z) => cast(apply(x, y, z)) : apply;
  const views = [result as View, a, b, c];
  const arrays = views.map(({ data }) => data as Cells) as Four<Cells>;
  planWalk(views, (starts, rows, columns) => mapPlane(compute, arrays, starts, rows, columns))(
    views.map(({ offset = 0 }) => offset),
  );
  return broadcast(result, shape);
}
