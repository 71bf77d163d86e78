import { allocate, type ElementType, sizeOf, type Tensor } from '@inferloom/core';
import { invalid, unsupported } from '@inferloom/graph/build/problems';
import { stridesOf, walker } from '@inferloom/graph/build/strides';
import { getFloat16 } from '@petamoriken/float16';

/** The element types of ND4J. */
export interface StoredType {
  type: ElementType;
  bytes: number;
  get(view: DataView, at: number, isLittle: boolean): number | bigint;
}

const cell = new DataView(new ArrayBuffer(4));
function getBrainFloat(view: DataView, at: number, isLittle: boolean): number {
  cell.setUint32(0, view.getUint16(at, isLittle) << 16);
  return cell.getFloat32(0);
}

const STORED: Record<string, StoredType> = {
  DOUBLE: { type: 'float64', bytes: 8, get: (view, at, isLittle) => view.getFloat64(at, isLittle) },
  FLOAT: { type: 'float32', bytes: 4, get: (view, at, isLittle) => view.getFloat32(at, isLittle) },
  HALF: { type: 'float16', bytes: 2, get: getFloat16 },
  BFLOAT16: { type: 'float32', bytes: 2, get: getBrainFloat },
  LONG: { type: 'int64', bytes: 8, get: (view, at, isLittle) => view.getBigInt64(at, isLittle) },
  INT: { type: 'int32', bytes: 4, get: (view, at, isLittle) => view.getInt32(at, isLittle) },
  SHORT: { type: 'int16', bytes: 2, get: (view, at, isLittle) => view.getInt16(at, isLittle) },
  BYTE: { type: 'int8', bytes: 1, get: (view, at) => view.getInt8(at) },
  UINT64: { type: 'uint64', bytes: 8, get: (view, at, isLittle) => view.getBigUint64(at, isLittle) },
  UINT32: { type: 'uint32', bytes: 4, get: (view, at, isLittle) => view.getUint32(at, isLittle) },
  UINT16: { type: 'uint16', bytes: 2, get: (view, at, isLittle) => view.getUint16(at, isLittle) },
  UBYTE: { type: 'uint8', bytes: 1, get: (view, at) => view.getUint8(at) },
  BOOL: { type: 'bool', bytes: 1, get: (view, at) => Number(view.getUint8(at) !== 0) },
};

export function storedType(name: string): StoredType {
  return Object.hasOwn(STORED, name) ? (STORED[name] as StoredType) : unsupported(`an array of the type ${name}`);
}

export const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export const MOST_RANK = 32;
/** A flag of an array with no elements, which may have the rank of a scalar. */
export const EMPTY = 8;
export const [ROW_MAJOR, COLUMN_MAJOR] = [99, 102];

/**
 * Makes a row-major tensor. `header` is ND4J's shape buffer: the rank, the lengths, the strides, flags, one more stride
 * and the order. ND4J copies a view before it writes it, so the order alone says where each element is.
 */
export function readElements(header: number[], stored: StoredType, bytes: Uint8Array, isLittle: boolean): Tensor {
  const [rank = -1] = header;
  if (!(rank >= 0 && rank <= MOST_RANK && header.length >= 2 * rank + 4)) invalid('an array has no valid shape');
  const shape = rank === 0 && (header.at(-3) as number) & EMPTY ? [0] : header.slice(1, rank + 1);
  if (!shape.every((length) => Number.isSafeInteger(length) && length >= 0)) invalid(`[${shape}] is not a shape`);
  const size = sizeOf(shape);
  if (!(size * stored.bytes <= bytes.length)) invalid(`an array of [${shape}] is cut off at ${bytes.length} bytes`);

  const [data, view] = [allocate(stored.type, size) as Record<number, unknown>, viewOf(bytes)];
  const { get, bytes: width } = stored;
  if (header.at(-1) === COLUMN_MAJOR && shape.filter((length) => length > 1).length > 1) {
    const next = walker(shape, stridesOf(shape.toReversed()).reverse());
    for (let i = 0; i < size; i++) data[i] = get(view, next() * width, isLittle);
  } else {
    for (let i = 0; i < size; i++) data[i] = get(view, i * width, isLittle);
  }
  return { type: stored.type, shape, data: data as Tensor['data'] };
}

export const floatsOf = ({ data }: Tensor): Float32Array =>
  data instanceof Float32Array ? data : Float32Array.from(data as ArrayLike<number>, Number);
