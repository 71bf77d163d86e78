import { expect, test } from 'vitest';
import { PART_BYTES } from './large-file';
import { readRecord, writeRecord } from './record';

const entries = new Map();
const cache = {
  get: async (key) => entries.get(key),
  put: async (key, ...pieces) => Boolean(entries.set(key, new Uint8Array(Buffer.concat(pieces)))),
};
const write = (value, body = new Uint8Array()) => writeRecord(cache, 'key', value, body, () => false);

test('a record comes back as a structured clone does, with its shared parts shared', async () => {
  const shared = { list: [undefined, null, true, '', 'Array', 0, -0, 0.1, Number.NaN, -Infinity, 2n ** 62n] };
  const arrays = [new Float32Array([1, Number.NaN, 3]).subarray(1), new BigInt64Array([-1n]), new Int8Array()];
  const value = {
    shared,
    map: new Map([[shared, [[1], {}]]]),
    arrays,
    large: new Int32Array(2000).map((_, i) => i),
    zero: '\0',
  };
  const body = new Uint8Array(PART_BYTES + 5).map((_, i) => i % 251);
  await write(value, body);
  const record = await readRecord(cache, 'key');
  expect(record.value).toStrictEqual(structuredClone(value));
  expect(record.value.map.has(record.value.shared)).toBe(true);
  const into = new Uint8Array(body.length);
  await record.readBody(into);
  expect(Buffer.compare(into, body)).toBe(0);
});

test('arrays that do not fit beside the table come back too', async () => {
  const value = [1, 2, 3].map((seed) => new Uint8Array(PART_BYTES * 0.4).fill(seed));
  await write(value);
  expect(entries.get('key').length).toBeLessThan(PART_BYTES);
  expect((await readRecord(cache, 'key')).value.map((array, i) => Buffer.compare(array, value[i]))).toEqual([0, 0, 0]);
});

test('what would not come back the same is not written', async () => {
  for (const value of [() => {}, new Set(), new DataView(new ArrayBuffer(1))])
    await expect(write({ value })).rejects.toThrow('not plain data');
});
