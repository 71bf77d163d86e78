import { unsupported } from '../errors';
import { decodeElements, type StoredType } from '../tensor/bytes';
import { constant, type Value } from './value';

/** Integers at the very ends of the range mean "no bound", and need not be exact. */
export function exactNumber(given: bigint | number | boolean): number {
  const number = Number(given);
  const isLossy = typeof given === 'bigint' && !Number.isSafeInteger(number) && Math.abs(number) < 2 ** 63;
  return isLossy ? unsupported(`the constant ${given}`) : number;
}

/** 16-bit floats are computed as float32. */
export const computedType = <Type extends string>(stored: Type) =>
  (/^b?float16$/.test(stored) ? 'float32' : stored) as Exclude<Type, 'float16' | 'bfloat16'> | 'float32';

/** A constant from the bytes of a file, which must fit the shape. */
export function storedConstant(stored: StoredType, shape: number[], bytes: Uint8Array): Value {
  const elements = decodeElements(stored, bytes);
  const isWide = elements instanceof BigInt64Array || elements instanceof BigUint64Array;
  return constant(computedType(stored), shape, isWide ? Float64Array.from(elements, exactNumber) : elements);
}
