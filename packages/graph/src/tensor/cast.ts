import { allocate, type ElementType } from '@inferloom/core';
import type { NumberArray } from './view';

export const isFloat = (type: ElementType): boolean => type.startsWith('float');

/** The array that holds elements of a type during arithmetic. */
export const allocateNumbers = (type: ElementType, length: number): NumberArray =>
  allocate(/float(16|32)|int8|bool/.test(type) ? type : 'float64', length) as NumberArray;

/** Rounds, truncates or wraps a number as C does when it stores one in the type. */
export function castTo(type: ElementType): (value: number) => number {
  if (type === 'bool') return (value) => Number(value !== 0);
  if (type.endsWith('int64')) return (value) => Math.trunc(value) || 0;
  const cell = allocate(type, 1) as NumberArray;
  return (value) => {
    cell[0] = value;
    return cell[0];
  };
}

/** A half goes to the even neighbour. */
export const roundToEven = (x: number): number => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));
