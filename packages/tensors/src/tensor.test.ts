import { describe, expect, test } from 'vitest';
import { floats, runStep } from '../../../test/oracles/vision/tools';
import { normalise, softmax, topK } from './tensor';

const near = (values) => values.map((value) => expect.closeTo(value, 4));
const LN3 = Math.log(3);

describe('tensor.softmax', () => {
  test.for([
    [[2], [0, LN3], [0.25, 0.75]],
    [
      [2, 2],
      [1000, 1000 + LN3, -1000, -1000],
      [0.25, 0.75, 0.5, 0.5],
    ],
    [
      [1, 2, 1, 1],
      [LN3, 0],
      [0.75, 0.25],
    ],
    [
      [1, 2],
      [-Infinity, 4],
      [0, 1],
    ],
    [[0, 3], [], []],
    [[0, 1], [], []],
    [[1, 0], [], []],
  ])('of shape %j and %j', async ([shape, logits, expected]) => {
    const given = floats(shape, logits);
    const { tensor } = await runStep(softmax, { tensor: given });
    expect([tensor.shape, [...tensor.data]]).toEqual([shape, near(expected)]);
    expect(given).toEqual(floats(shape, logits));
  });

  test.for([
    [
      [3, 1],
      [8, -11, 2],
    ],
    [[1, 1, 1, 1], [8]],
    [[1], [8]],
  ])('M6 refuses rows of one logit, as in %j', async ([shape, logits]) => {
    await expect(runStep(softmax, { tensor: floats(shape, logits) })).rejects.toMatchObject({
      code: 'tensor-mismatch',
      remedy: expect.stringContaining('sigmoid'),
    });
  });
});

test('tensor.normalise scales each row, leaves zeros, and neither overflows nor underflows', async () => {
  const { tensor, vector } = await runStep(normalise, {
    tensor: floats([4, 2], [3, -4, 0, 0, 3e30, 4e30, 3e-30, 4e-30]),
  });
  expect([...tensor.data]).toEqual(near([0.6, -0.8, 0, 0, 0.6, 0.8, 0.6, 0.8]));
  expect(vector).toEqual(tensor.data);
});

describe('tensor.topK', () => {
  const tensor = floats([1, 5], [0.25, Number.NaN, 0.5, 0.25, -1]);

  test('gives the best first, ties by index, and no NaN', async () => {
    expect((await runStep(topK, { tensor }, { k: 9 })).indices).toEqual([2, 0, 3, 4]);
    expect((await runStep(topK, { tensor }, { minScore: 0.25 })).indices).toEqual([2, 0, 3]);
  });

  test('names classes by the option, else the model, else the index', async () => {
    const model = { labels: [...'vwxyz'] };
    const best = async (options, models) => (await runStep(topK, { tensor }, { k: 1, ...options }, models)).labels;
    expect(await best({ labels: [...'abcde'] }, { model })).toEqual([{ label: 'c', score: 0.5 }]);
    expect(await best({}, { model })).toEqual([{ label: 'x', score: 0.5 }]);
    expect(await best({}, {})).toEqual([{ label: '2', score: 0.5 }]);
  });

  test('reads quantised scores', async () => {
    const bytes = { type: 'uint8', shape: [1, 3, 1, 1], data: Uint8Array.of(9, 200, 30) };
    expect((await runStep(topK, { tensor: bytes }, { k: 2 })).indices).toEqual([1, 2]);
  });

  test('refuses a batch, and labels that are one out', async () => {
    await expect(runStep(topK, { tensor: floats([2, 2], [1, 2, 3, 4]) })).rejects.toThrow('one row');
    await expect(runStep(topK, { tensor }, { labels: [...'abcd'] })).rejects.toThrow('4 labels for 5 classes');
  });
});
