import { ARRAY_OF, type ElementType, sizeOf } from '@inferloom/core';
import { invalid, unsupported } from '@inferloom/graph/build/problems';
import { constant, type Value } from '@inferloom/graph/build/value';
import { getFloat16 } from '@petamoriken/float16';
import type { Attributes } from './attributes';

/** Each of OpenVINO's element types: the one that it is computed in, and its bits in the .bin. */
const TYPES = {
  f32: ['float32', 32],
  f16: ['float32', 16],
  bf16: ['float32', 16],
  f64: ['float64', 64],
  i64: ['int64', 64],
  i32: ['int32', 32],
  i16: ['int16', 16],
  i8: ['int8', 8],
  u64: ['uint64', 64],
  u32: ['uint32', 32],
  u16: ['uint16', 16],
  u8: ['uint8', 8],
  boolean: ['bool', 8],
  string: ['string', 0],
} as const;

export type StoredType = keyof typeof TYPES;

export function storedType(attributes: Attributes, name: string, fallback?: StoredType): StoredType {
  return attributes.choice(name, Object.keys(TYPES) as StoredType[], fallback);
}

export function typeNamed(attributes: Attributes, name: string, fallback?: StoredType): ElementType {
  return TYPES[storedType(attributes, name, fallback)][0];
}

/** Reads Const layers from the .bin. Those that name the same bytes share them. */
export function constantReader(bin: Uint8Array): (attributes: Attributes) => Value {
  const read = new Map<string, Value>();
  let halves: Float32Array | undefined;

  function decode(stored: Exclude<StoredType, 'string'>, bytes: ArrayBuffer): ArrayLike<number> {
    if (stored === 'i64' || stored === 'u64') return Float64Array.from(new ARRAY_OF[TYPES[stored][0]](bytes), toNumber);
    if (stored !== 'f16' && stored !== 'bf16') return new ARRAY_OF[TYPES[stored][0]](bytes);
    const bits = new Uint16Array(bytes);
    if (stored === 'bf16') return new Float32Array(new Uint32Array(bits).map((each) => each << 16).buffer);
    halves ??= everyHalf();
    const floats = new Float32Array(bits.length);
    for (let i = 0; i < bits.length; i++) floats[i] = halves[bits[i] as number] as number;
    return floats;
  }

  return (attributes) => {
    const stored = storedType(attributes, 'element_type');
    if (stored === 'string') return unsupported('a constant of strings');
    const [type, bits] = TYPES[stored];
    const [shape, offset, size] = [
      attributes.integers('shape'),
      attributes.integer('offset'),
      attributes.integer('size'),
    ];
    const needed = (sizeOf(shape) * bits) / 8;
    if (shape.some((length) => length < 0) || size < needed) invalid(`${size} bytes cannot hold ${stored} [${shape}]`);
    if (offset < 0 || offset + needed > bin.length)
      invalid(`it needs bytes ${offset} to ${offset + needed} of the .bin, which has ${bin.length}`);
    const key = `${stored} ${offset} ${shape}`;
    // The copy aligns them.
    const value =
      read.get(key) ??
      constant(type, shape, decode(stored, new Uint8Array(bin.subarray(offset, offset + needed)).buffer));
    read.set(key, value);
    return value;
  };
}

function everyHalf(): Float32Array {
  const view = new DataView(Uint16Array.from({ length: 2 ** 16 }, (_, bits) => bits).buffer);
  return Float32Array.from({ length: 2 ** 16 }, (_, bits) => getFloat16(view, bits * 2, true));
}

/** Numbers at the very ends of the range mean "no bound", and need not be exact. */
function toNumber(whole: bigint): number {
  const number = Number(whole);
  return Number.isSafeInteger(number) || Math.abs(number) >= 2 ** 63 ? number : unsupported(`the constant ${whole}`);
}
