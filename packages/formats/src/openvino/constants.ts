import { type ElementType, sizeOf } from '@inferloom/core';
import * as g from '@inferloom/graph/build';
import { invalid, unsupported, type Value } from '@inferloom/graph/build';
import { widthOf } from '@inferloom/graph/tensor/bytes';
import type { Attributes } from '../attributes';

/** OpenVINO's element types. */
const TYPES = {
  f32: 'float32',
  f16: 'float16',
  bf16: 'bfloat16',
  f64: 'float64',
  i64: 'int64',
  i32: 'int32',
  i16: 'int16',
  i8: 'int8',
  u64: 'uint64',
  u32: 'uint32',
  u16: 'uint16',
  u8: 'uint8',
  boolean: 'bool',
  string: 'string',
} as const;

export type StoredType = keyof typeof TYPES;

export function storedType(attributes: Attributes, name: string, fallback?: StoredType): StoredType {
  return attributes.choice(name, Object.keys(TYPES) as StoredType[], fallback);
}

export const typeNamed = (attributes: Attributes, name: string, fallback?: StoredType): ElementType =>
  g.computedType(TYPES[storedType(attributes, name, fallback)]);

/** Reads Const layers from the .bin. Those that name the same bytes share them. */
export function constantReader(bin: Uint8Array): (attributes: Attributes) => Value {
  const read = new Map<string, Value>();
  return (attributes) => {
    const stored = storedType(attributes, 'element_type');
    if (stored === 'string') return unsupported('a constant of strings');
    const shape = attributes.integers('shape');
    const [offset, size] = [attributes.integer('offset'), attributes.integer('size')];
    const needed = sizeOf(shape) * widthOf(TYPES[stored]);
    if (shape.some((length) => length < 0) || size < needed) invalid(`${size} bytes cannot hold ${stored} [${shape}]`);
    if (offset < 0 || offset + needed > bin.length)
      invalid(`it needs bytes ${offset} to ${offset + needed} of the .bin, which has ${bin.length}`);
    const key = `${stored} ${offset} ${shape}`;
    const value = read.get(key) ?? g.storedConstant(TYPES[stored], shape, bin.subarray(offset, offset + needed));
    read.set(key, value);
    return value;
  };
}
