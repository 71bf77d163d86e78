import { expect, test } from 'vitest';
import { castTensor, toTensor } from './convert';

const BIG = 2n ** 53n + 1n;

test.each([
  [
    [
      [1, 2],
      [3, 4],
    ],
    'float64',
    [2, 2],
    Float64Array.of(1, 2, 3, 4),
  ],
  [[Float32Array.of(1, 2), Float32Array.of(3, 4)], 'float64', [2, 2], Float64Array.of(1, 2, 3, 4)],
  [[[], []], 'float64', [2, 0], Float64Array.of()],
  [5, 'float64', [], Float64Array.of(5)],
  [[1, BIG], 'int64', [2], BigInt64Array.of(1n, BIG)],
  [[0.5, 10n ** 17n], 'float64', [2], Float64Array.of(0.5, 1e17)],
  [[true, false], 'bool', [2], Uint8Array.of(1, 0)],
  [[['a'], ['12']], 'string', [2, 1], ['a', '12']],
  [Int32Array.of(1, 2, 3).subarray(1), 'int32', [2], Int32Array.of(2, 3)],
  [Uint8ClampedArray.of(7), 'uint8', [1], Uint8Array.of(7)],
  [{ type: 'int64', shape: [2], data: [-1, '9007199254740993'] }, 'int64', [2], BigInt64Array.of(-1n, BIG)],
  [{ type: 'float16', shape: [1], data: [0.5] }, 'float16', [1], Float32Array.of(0.5)],
])('reads form %#', (given, type, shape, data) => {
  expect(toTensor(given)).toEqual({ type, shape, data });
});

const cyclic = [];
cyclic.push(cyclic);

test.each([
  [[[1, 2], [3]], 'rows differ'],
  [[1, [2]], 'rows differ'],
  [[null, [2]], 'rows differ'],
  [[1, null], 'Element 1 of this float64 tensor is null'],
  [[1, '2'], 'Element 1 of this float64 tensor is "2"'],
  [['n/a', 2], 'Element 0 of this float64 tensor is "n/a"'],
  [[{}], 'not a tensor'],
  [undefined, 'not a tensor'],
  [cyclic, 'over 32 dimensions'],
  [{ shape: [2, 2], data: [1, 2, 3] }, 'needs 4 elements, but there are 3'],
  [{ shape: [-1], data: [1] }, 'not a shape'],
  [{ type: 'flaot32', shape: [1], data: [1] }, 'Did you mean "float32"?'],
  [{ type: 1, shape: [1], data: [1] }, 'not an element type'],
  [{ type: 'bool', shape: [1], data: Uint8Array.of(2) }, 'bool cannot hold'],
])('refuses form %#', (given, text) => {
  expect(() => toTensor(given)).toThrow(text);
});

test.each([
  [[2 ** 53], 'int64'],
  [[1.5], 'int64'],
  [[Number.NaN], 'int32'],
  [[BIG], 'int32'],
  [[-1n], 'uint64'],
  [[256], 'uint8'],
  [['1'], 'int64'],
  [[1], 'string'],
])('%s is not cast to %s', (given, type) => {
  expect(() => castTensor(toTensor(given), type)).toThrow(`which ${type} cannot hold`);
});

test('integers are cast exactly, and floats round', () => {
  expect(castTensor(toTensor([2 ** 53 - 1]), 'int64').data).toEqual(BigInt64Array.of(2n ** 53n - 1n));
  expect(castTensor(toTensor([BIG]), 'uint64').data).toEqual(BigUint64Array.of(BIG));
  expect(castTensor(toTensor([0.1]), 'float32').data[0]).toBe(Math.fround(0.1));
});
