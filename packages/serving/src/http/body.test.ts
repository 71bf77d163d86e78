import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../limits';
import { readJson } from './body';

const read = (text) => readJson(new TextEncoder().encode(text), DEFAULT_LIMITS);

test.each([
  ['[9007199254740993,-9223372036854775808,18446744073709551615]', [2n ** 53n + 1n, -(2n ** 63n), 2n ** 64n - 1n]],
  ['[9007199254740991,0.9007199254740993,9007199254740992.0]', [2 ** 53 - 1, 0.9007199254740993, 2 ** 53]],
  ['[100000000000000000000,1e-9007199254740993]', [1e20, 0]],
  [String.raw`{"9007199254740993":"\" 9007199254740993\\"}`, { '9007199254740993': '" 9007199254740993\\' }],
])('reads the numbers of %s', (text, value) => {
  expect(read(text)).toEqual(value);
});

test('S3: very long integers, and many of them, are read', () => {
  expect(read(`[${'9'.repeat(5e6)},${'1'.repeat(300)}]`)).toEqual([Infinity, Number('1'.repeat(300))]);
  const many = read(`[${'9007199254740993,'.repeat(1e5)}1]`);
  expect([many.length, new Set(many)]).toEqual([1e5 + 1, new Set([2n ** 53n + 1n, 1])]);
});

test('a long integer is read beside a string of many escapes, and is no key', () => {
  const [text, number] = read(`["${'\\"'.repeat(1e7)}",9007199254740993]`);
  expect([text.length, number]).toEqual([1e7, 2n ** 53n + 1n]);
  expect(() => read('{9007199254740993 : 1}')).toThrow(/not JSON/);
});

test('a long integer changes nothing beside it', () => {
  fc.assert(
    fc.property(fc.json({ maxDepth: 3 }), (text) => {
      fc.pre(!/\d{16}/.test(text));
      expect(read(`[${text},9007199254740993,${text}]`)).toEqual([JSON.parse(text), 2n ** 53n + 1n, JSON.parse(text)]);
    }),
    { seed: 5 },
  );
});

test('a long string beside a long integer takes a few times its size', () => {
  const before = process.memoryUsage().heapUsed;
  const { photo } = read(`{"id":9007199254740993,"photo":"${'A'.repeat(1e7)}"}`);
  expect(process.memoryUsage().heapUsed - before).toBeLessThan(1e8);
  expect(photo).toHaveLength(1e7);
});
