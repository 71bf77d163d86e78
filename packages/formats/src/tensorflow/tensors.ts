import { ARRAY_OF, sizeOf } from '@inferloom/core';
import { expand } from '@inferloom/graph/build/move';
import { invalid, unsupported } from '@inferloom/graph/build/problems';
import { checkShape, constant, integers, scalar, type Value } from '@inferloom/graph/build/value';
import { Float16Array } from '@petamoriken/float16';
import type { Shape, Tensor } from './tensorflow_pb';
import { computedType, typeName } from './types';

/** A tensor whose last element is left to repeat is filled up to this size. */
const MOST_FILLED = 2 ** 24;

export const lengthsIn = (shape: Shape | undefined): number[] => shape?.axes.map(({ length }) => Number(length)) ?? [];

/** Numbers at the very ends of the range mean "no bound", and need not be exact. */
function toNumber(given: bigint | number | boolean): number {
  const number = Number(given);
  const isLossy = typeof given === 'bigint' && !Number.isSafeInteger(number) && Math.abs(number) < 2 ** 63;
  return isLossy ? unsupported(`the constant ${given}`) : number;
}

function widen(stored: string, bits: Uint16Array<ArrayBuffer>): Float32Array {
  if (stored === 'float16') return Float32Array.from(new Float16Array(bits.buffer));
  return new Float32Array(new Uint32Array(bits).map((each) => each << 16).buffer);
}

export function tensorFromBytes(stored: string, shape: number[], bytes: Uint8Array): Value {
  const type = computedType(stored);
  const width = type === stored ? ARRAY_OF[type].BYTES_PER_ELEMENT : 2;
  checkShape(shape);
  if (sizeOf(shape) * width !== bytes.length) invalid(`${bytes.length} bytes are not ${stored} [${shape}]`);
  if (stored === 'float32' && bytes.byteOffset % width === 0)
    return constant(type, shape, new Float32Array(bytes.buffer, bytes.byteOffset, sizeOf(shape)));
  // The copy aligns them.
  const { buffer } = new Uint8Array(bytes);
  if (type !== stored) return constant(type, shape, widen(stored, new Uint16Array(buffer)));
  if (type !== 'int64' && type !== 'uint64') return constant(type, shape, new ARRAY_OF[type](buffer));
  return constant(type, shape, Float64Array.from(new ARRAY_OF[type](buffer), toNumber));
}

export function readTensor(tensor: Tensor): Value {
  const [stored, shape] = [typeName(tensor.type), lengthsIn(tensor.shape)];
  if (tensor.raw.length > 0) return tensorFromBytes(stored, shape, tensor.raw);
  const type = computedType(stored);
  const { floats, doubles, ints, longs, flags, halves, unsignedInts, unsignedLongs } = tensor;
  const lists = [
    floats,
    doubles,
    ints,
    longs,
    flags,
    unsignedInts,
    unsignedLongs,
    widen(stored, new Uint16Array(halves)),
  ];
  const given = Array.from<bigint | number | boolean, number>(lists.find(({ length }) => length) ?? [0], toNumber);
  const [size, last] = [sizeOf(checkShape(shape) as number[]), given.at(-1) as number];
  if (given.length === size || size === 0) return constant(type, shape, size ? given : []);
  if (given.length === 1) return expand(scalar(type, last), integers(shape));
  if (given.length > size) invalid(`${given.length} elements are too many for [${shape}]`);
  if (size > MOST_FILLED) unsupported(`a constant of [${shape}] that is only partly given`);
  const elements = new Float64Array(size).fill(last);
  elements.set(given);
  return constant(type, shape, elements);
}
