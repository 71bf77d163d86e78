import { expect, test } from 'vitest';
import { floats, runStep } from '../../../test/oracles/vision/tools';
import { at, transpose } from './rearrange';

const tensor = floats([2, 3, 2], [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);

test('transpose moves elements of any type', async () => {
  const moved = floats([2, 2, 3], [0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9, 11]);
  expect(await runStep(transpose, { tensor }, { order: [2, 0, 1] })).toEqual({ tensor: moved });
  const words = { type: 'string', shape: [2, 2], data: ['a', 'b', 'c', 'd'] };
  expect((await runStep(transpose, { tensor: words }, { order: [1, 0] })).tensor.data).toEqual(['a', 'c', 'b', 'd']);
  expect((await runStep(transpose, { tensor: floats([0, 2], []) }, { order: [1, 0] })).tensor.shape).toEqual([2, 0]);
});

test('transpose refuses an order that does not fit', async () => {
  await expect(runStep(transpose, { tensor }, { order: [1, 0] })).rejects.toThrow('does not have 2 dimensions');
  await expect(runStep(transpose, { tensor }, { order: [0, 0, 1] })).rejects.toThrow('not an order of dimensions');
});

test('at gives one slice', async () => {
  expect(await runStep(at, { tensor, index: floats([], [1]) })).toEqual({
    tensor: floats([3, 2], [6, 7, 8, 9, 10, 11]),
  });
  await expect(runStep(at, { tensor, index: floats([], [2]) })).rejects.toThrow('has no slice [2]');
});
