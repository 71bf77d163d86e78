import { dataViewOf } from '@inferloom/graph/tensor/bytes';

/** FlexBuffers' numbers for the types that are read. */
const [INTEGER, UNSIGNED, FLOAT, BOOLEAN] = [1, 2, 3, 26];
const MAX_KEY_BYTES = 64;

/**
 * The numbers in a custom operator's options, which are a FlexBuffers map. Reading past the end throws a `RangeError`.
 * The `flatbuffers` package fails on a map that holds a double.
 */
export function readCustomOptions(bytes: Uint8Array): Map<string, number> {
  const view = dataViewOf(bytes);
  // Offsets and counts are little-endian, and fit in the first four of eight bytes.
  const unsigned = (at: number, width: number): number =>
    width === 1 ? view.getUint8(at) : width === 2 ? view.getUint16(at, true) : view.getUint32(at, true);
  const follow = (at: number, width: number): number => at - unsigned(at, width);

  const [rootWidth, width] = [view.getUint8(bytes.length - 1), 1 << (view.getUint8(bytes.length - 2) & 3)];
  const values = follow(bytes.length - 2 - rootWidth, rootWidth);
  const [keys, keyWidth] = [follow(values - 3 * width, width), unsigned(values - 2 * width, width)];
  const count = unsigned(values - width, width);
  const numbers = new Map<string, number>();
  for (let index = 0; index < count; index++) {
    const [at, type] = [values + index * width, view.getUint8(values + count * width + index) >> 2];
    const start = follow(keys + index * keyWidth, keyWidth);
    const [key = ''] = new TextDecoder().decode(bytes.subarray(start, start + MAX_KEY_BYTES)).split('\0');
    if (type === FLOAT) numbers.set(key, width === 8 ? view.getFloat64(at, true) : view.getFloat32(at, true));
    else if ([INTEGER, UNSIGNED, BOOLEAN].includes(type)) numbers.set(key, unsigned(at, width));
  }
  return numbers;
}
