import { expect, test } from 'vitest';
import { floats, runStep } from '../../../../test/oracles/vision/tools';
import { concat } from './concat';
import { cast, reshape } from './convert';
import { argmax, columns } from './read-rows';

const square = floats([2, 2], [1, 2, 3, 4]);
const counting = (length, from = 0) => Array.from({ length }, (_, i) => from + i);

test('tensor.concat joins along any dimension, in the order of the names', async () => {
  const joined = async (inputs, axis) => (await runStep(concat, inputs, { axis })).tensor;
  const inputs = { t10: floats([2, 1], [7, 8]), t2: [square, floats([2, 0], [])] };
  expect(await joined(inputs, -1)).toEqual(floats([2, 3], [1, 2, 7, 3, 4, 8]));
  expect(await joined({ b: square, a: floats([1, 2], [5, 6]) }, 0)).toEqual(floats([3, 2], [5, 6, 1, 2, 3, 4]));
  const wide = { a: floats([2, 40], counting(80)), b: floats([2, 1], [-1, -2]) };
  expect(await joined(wide, 1)).toEqual(floats([2, 41], [counting(40), -1, counting(40, 40), -2]));
  const text = { type: 'string', shape: [40], data: counting(40).map(String) };
  expect((await joined({ a: text, b: text }, 0)).data).toEqual([...text.data, ...text.data]);
});

test.for([
  [{ a: square, b: floats([1, 3], [1, 2, 3]) }, 0, 'cannot be joined'],
  [{ a: square, b: { ...square, type: 'float16' } }, 0, 'cannot be joined'],
  [{ a: square }, -3, 'no dimension -3'],
  [{ a: [] }, 0, 'no tensor'],
  [{ a: 'text' }, 0, '"a" holds "text"'],
])('tensor.concat refuses case %#', ([inputs, axis, words]) =>
  expect(runStep(concat, inputs, { axis })).rejects.toThrow(words),
);

test('tensor.cast drops fractions only when asked, and never wraps', async () => {
  const tensor = floats([3], [1.9, -1.9, -0.5]);
  await expect(runStep(cast, { tensor }, { type: 'int8' })).rejects.toThrow('cannot hold');
  expect((await runStep(cast, { tensor }, { type: 'int64', truncate: true })).tensor.data).toEqual(
    BigInt64Array.of(1n, -1n, 0n),
  );
  await expect(runStep(cast, { tensor }, { type: 'uint8', truncate: true })).rejects.toThrow('cannot hold');
});

test('tensor.reshape', async () => {
  const shaped = async (from, shape) => {
    const tensor = floats(from, counting(from.reduce((a, b) => a * b, 1)));
    return (await runStep(reshape, { tensor }, { shape })).tensor.shape;
  };
  expect(await shaped([2, 3, 4], [null, -1])).toEqual([2, 12]);
  expect(await shaped([0, 3, 4], [null, -1])).toEqual([0, 12]);
  expect(await shaped([1, 1, 4, 4], [-1, 4, 4])).toEqual([1, 4, 4]);
  expect(await shaped([1], [])).toEqual([]);
  for (const shape of [[5], [4, -1], [null, null, null]])
    await expect(shaped([2, 3], shape)).rejects.toThrow('cannot take');
  const free = { tensor: { type: 'int8', shape: [null, 3, 4] } };
  expect(reshape.shapes(free, [null, -1]).tensor.shape).toEqual([null, 12]);
});

test('tensor.argmax reads each row', async () => {
  const tensor = floats([3, 3, 1], [-3, -1, -1, 5, 1, 2, 9, Number.NaN, 10]);
  expect(await runStep(argmax, { tensor }, { labels: [...'abc'], unwrap: true })).toEqual({
    index: [1, 0, 1],
    label: ['b', 'a', 'b'],
    score: [-1, 5, Number.NaN],
  });
  const one = { tensor: floats([2], [1, 2]) };
  expect(await runStep(argmax, one)).toEqual({ index: [1], label: ['1'], score: [2] });
  expect(await runStep(argmax, one, { unwrap: true })).toEqual({ index: 1, label: '1', score: 2 });
  await expect(runStep(argmax, { tensor: floats([1, 2, 2], [1, 2, 3, 4]) })).rejects.toThrow('not rows');
});

test('tensor.columns', async () => {
  expect(await runStep(columns, { tensor: square }, { columns: { b: 1, a: 0 } })).toEqual({ b: [2, 4], a: [1, 3] });
  await expect(runStep(columns, { tensor: square }, { columns: { c: 2 } })).rejects.toThrow('no column 2');
});
