import { unsupported } from '../errors';
import { type DecodeOptions, decodedType, decodeElements, type StoredType } from '../tensor/bytes';
import { constant, type Value } from './value';

/** Integers at the very ends of the range mean "no bound", and need not be exact. */
export function exactNumber(given: bigint | number | boolean): number {
  const number = Number(given);
  const isLossy = typeof given === 'bigint' && !Number.isSafeInteger(number) && Math.abs(number) < 2 ** 63;
  return isLossy ? unsupported(`the constant ${given}`) : number;
}

/** A constant from the bytes of a file, which must fit the shape. 16-bit floats become float32. */
export function storedConstant(stored: StoredType, shape: number[], bytes: Uint8Array, options?: DecodeOptions): Value {
  const elements = decodeElements(stored, bytes, options);
  const isWide = elements instanceof BigInt64Array || elements instanceof BigUint64Array;
  const type = stored === 'float16' ? 'float32' : decodedType(stored);
  return constant(type, shape, isWide ? Float64Array.from(elements, exactNumber) : elements);
}
