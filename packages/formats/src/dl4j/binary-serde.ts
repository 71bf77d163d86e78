import { type ElementType, failure, reasonOf, type Tensor } from '@inferloom/core';
import { bytesOf } from '@inferloom/graph/constants';
import { invalid } from '@inferloom/graph/errors';
import { dataViewOf } from '@inferloom/graph/tensor/bytes';
import { stridesOf } from '@inferloom/graph/tensor/view';
import { words } from '../tables';
import { EMPTY, MAX_RANK, ROW_MAJOR, readElements, storedType } from './array';

/** In the order of ND4J's enum. */
const TYPES = words('DOUBLE FLOAT HALF LONG INT SHORT UBYTE BYTE BOOL UTF8 COMPRESSED BFLOAT16 UINT16 UINT32 UINT64');

const UNSIGNED = 2 ** 23;
/** Each type's name, and its bit among the flags of a shape buffer. Halves are held as floats, and sent so. */
const WRITTEN: Record<Exclude<ElementType, 'string'>, [name: string, flags: number]> = {
  float16: ['FLOAT', 2 ** 13],
  float32: ['FLOAT', 2 ** 13],
  float64: ['DOUBLE', 2 ** 14],
  int8: ['BYTE', 2 ** 15],
  int16: ['SHORT', 2 ** 16],
  int32: ['INT', 2 ** 17],
  int64: ['LONG', 2 ** 18],
  uint8: ['UBYTE', 2 ** 15 + UNSIGNED],
  uint16: ['UINT16', 2 ** 16 + UNSIGNED],
  uint32: ['UINT32', 2 ** 17 + UNSIGNED],
  uint64: ['UINT64', 2 ** 18 + UNSIGNED],
  bool: ['BOOL', 2 ** 19],
};

/** Reads what ND4J's `BinarySerde.toByteBuffer` writes. `name` is for messages. */
export function readBinarySerde(bytes: Uint8Array, name: string): Tensor {
  try {
    const view = dataViewOf(bytes);
    const rank = bytes.length < 8 ? -1 : view.getInt32(0, true);
    const start = 8 + 8 * (2 * rank + 4);
    if (rank < 0 || rank > MAX_RANK || start > bytes.length) invalid('it does not start with a rank and a shape');
    const header = Array.from({ length: 2 * rank + 4 }, (_, i) => Number(view.getBigInt64(8 + 8 * i, true)));
    if (header[0] !== rank) invalid('it does not start with a rank and a shape');
    const type = view.getInt32(4, true);
    return readElements(header, storedType(TYPES[type] ?? `number ${type}`), bytes.subarray(start), false);
  } catch (thrown) {
    const reason = `${name} (${bytes.length} bytes) cannot be read as an ND4J array: ${reasonOf(thrown)}`;
    throw failure('invalid-input', reason, 'Send what BinarySerde.toByteBuffer gives for an array of numbers.');
  }
}

export function writeBinarySerde({ type, shape, data }: Tensor): Uint8Array<ArrayBuffer> {
  if (type === 'string' || Array.isArray(data)) {
    throw failure('invalid-input', 'A tensor of strings cannot be written as an ND4J array.', 'Ask for JSON.');
  }
  const [name, flags] = WRITTEN[type];
  const header = [shape.length, ...shape, ...stridesOf({ shape }), flags + (data.length ? 0 : EMPTY), 1, ROW_MAJOR];
  const bytes = new Uint8Array(8 + 8 * header.length + data.byteLength);
  new Int32Array(bytes.buffer, 0, 2).set([shape.length, TYPES.indexOf(name)]);
  new BigInt64Array(bytes.buffer, 8, header.length).set(header.map(BigInt));
  bytes.set(bytesOf(data), 8 + 8 * header.length);
  return bytes;
}
