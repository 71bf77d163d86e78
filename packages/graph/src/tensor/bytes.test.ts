import { expect, test } from 'vitest';
import { decodeElements, encodeElements } from './bytes';

// The bytes are big-endian, as IEEE 754 and two's complement spell these numbers.
const CASES = [
  ['float16', '3c00c0007bff00017c008000', [1, -2, 65504, 2 ** -24, Infinity, -0]],
  ['bfloat16', '3f80c0497f80', [1, -3.140625, Infinity]],
  ['float32', '3fc00000ff800000', [1.5, -Infinity]],
  ['float64', 'c004000000000000', [-2.5]],
  ['int16', 'fffe0102', [-2, 258]],
  ['uint32', 'fffffffe', [2 ** 32 - 2]],
  ['int64', '8000000000000001', [1n - 2n ** 63n]],
  ['bool', '0001ff', [0, 1, 1]],
];

test.each(CASES)('%s is read in both byte orders, at any alignment', (type, hex, expected) => {
  for (const offset of [0, 1, 4]) {
    const bytes = Uint8Array.from(Buffer.from('00'.repeat(offset) + hex, 'hex')).subarray(offset);
    expect([...decodeElements(type, bytes, { isBigEndian: true })]).toEqual(expected);
    expect(Buffer.from(bytes).toString('hex')).toBe(hex);
    expect([...decodeElements(type, bytes.reverse())]).toEqual(expected.toReversed());
  }
});

test.each(CASES.filter(([type]) => !/^b/.test(type)))('%s is written little-endian', (type, hex) => {
  const bytes = Uint8Array.from(Buffer.from(hex, 'hex')).reverse();
  expect(encodeElements({ type, data: decodeElements(type, bytes) })).toEqual(bytes);
});

test('aligned bytes are shared unless a copy is asked for', () => {
  const bytes = new Uint8Array(8);
  expect(decodeElements('float32', bytes).buffer).toBe(bytes.buffer);
  expect(decodeElements('float32', bytes, { copy: true }).buffer).not.toBe(bytes.buffer);
});
