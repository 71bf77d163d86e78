import type { ElementType } from '@inferloom/core';
import { allocateNumbers, castTo, isFloat } from './cast';
import { contiguous } from './move';
import { broadcast, type NumberArray, type View } from './view';

export type ElementFunction = (a: number, b: number, c: number) => number;

export const sigmoid = (x: number): number => 1 / (1 + Math.exp(-x));
export const clamp = (x: number, least: number, most: number): number => Math.min(Math.max(x, least), most);

/** Applies a function to the elements of up to three operands, broadcast to the result's shape. */
export function map(
  apply: ElementFunction,
  operands: View[],
  { type, shape }: { type: ElementType; shape: number[] },
): View {
  const [a, b = a, c = a] = operands.map((view) => contiguous(broadcast(view, shape))) as [
    NumberArray,
    NumberArray?,
    NumberArray?,
  ];
  const data = allocateNumbers(type, a.length);
  const cast = castTo(type);
  const compute: ElementFunction = isFloat(type) ? apply : (x, y, z) => cast(apply(x, y, z));
  for (let i = 0; i < data.length; i++) data[i] = compute(a[i] as number, b[i] as number, c[i] as number);
  return { shape, data };
}
