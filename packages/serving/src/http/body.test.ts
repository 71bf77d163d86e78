import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../limits';
import { openBody, readJson } from './body';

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

test('a compressed body is taken from the client no faster than it is read', async () => {
  const [plain, size] = [randomBytes(4e6), 20_000];
  const packed = gzipSync(plain, { level: 0 });
  let taken = 0;
  const body = new ReadableStream({
    pull(controller) {
      controller.enqueue(packed.subarray(taken, taken + size));
      taken += size;
      if (taken >= packed.length) controller.close();
    },
  });
  const init = { method: 'POST', headers: { 'content-encoding': 'gzip' }, body, duplex: 'half' };
  const reader = openBody(new Request('http://localhost', init), {});
  const chunks = [(await reader.read()).value];
  expect(taken).toBeLessThan(1e6);
  for (let { value } = await reader.read(); value; { value } = await reader.read()) chunks.push(value);
  expect(Buffer.concat(chunks).equals(plain)).toBe(true);
});

test('a compressed body that breaks off is an error', async () => {
  const start = gzipSync(randomBytes(1e4)).subarray(0, 5000);
  for (const end of ['close', 'error']) {
    const body = new ReadableStream({ start: (each) => each.enqueue(start), pull: (each) => each[end](new Error()) });
    const init = { method: 'POST', headers: { 'content-encoding': 'gzip' }, body, duplex: 'half' };
    const reader = openBody(new Request('http://localhost', init), {});
    const readAll = async () => (await reader.read()).done || readAll();
    await expect(readAll()).rejects.toThrow();
  }
});
