import { dropReason } from '@inferloom/core';
import { runModel } from '@inferloom/tensors/model-run';
import { describe, expect, test } from 'vitest';
import { picture, runStep } from '../../../../test/oracles/vision/tools';
import { crop, resize, warp } from './geometry';
import { toTensor } from './to-tensor';

const image = picture([
  [1, 2, 3, 4],
  [5, 6, 7, 8],
  [9, 10, 11, 12],
]);
const boxOf = ([x, y, width, height]) => ({ x, y, width, height });

describe('image.crop', () => {
  test.for([
    [
      'rounds both ends',
      [0.6, 0.4, 2.2, 1.2],
      0,
      [1, 0, 2, 2],
      [
        [2, 3],
        [6, 7],
      ],
    ],
    ['clips', [-5, 2, 7, 9], 0, [0, 2, 2, 1], [[9, 10]]],
    ['keeps a pixel of a sliver', [3.8, 2.9, 5, 5], 0, [3, 2, 1, 1], [[12]]],
    [
      'adds a margin',
      [2, 2, 1, 1],
      1,
      [1, 1, 3, 2],
      [
        [6, 7, 8],
        [10, 11, 12],
      ],
    ],
  ])('%s', async ([, box, margin, taken, rows]) => {
    expect(await runStep(crop, { image, box: boxOf(box) }, { margin })).toEqual({
      image: picture(rows),
      box: boxOf(taken),
    });
  });

  test.for([
    [1, 1, 0, 1],
    [2, 1, -1, 1],
    [4, 0, 2, 2],
    [Number.NaN, 0, 1, 1],
    [0, 0, Infinity, 1],
  ])('P20: drops (%d, %d) %d×%d', async (box) => {
    expect(dropReason(await runStep(crop, { image, box: boxOf(box) }))).toContain('covers no part');
  });
});

test('image.warp maps the image to the result, and drops a matrix with no inverse', async () => {
  expect((await runStep(warp, { image, matrix: [1, 0, 1, 0, 1, -1] }, { size: [3, 1] })).image).toEqual(
    picture([[0, 5, 6]]),
  );
  for (const matrix of [
    [1, 2, 0, 2, 4, 0],
    [1, 0, 0, 1],
  ]) {
    expect(dropReason(await runStep(warp, { image, matrix }, { size: 2 }))).toContain('inverted');
  }
});

test('image.resize stretches bilinearly by default', async () => {
  const inputs = { image: picture([[0, 100]]) };
  expect((await runStep(resize, inputs, { size: [4, 1] })).image).toEqual(picture([[0, 25, 75, 100]]));
});

describe('image.toTensor', () => {
  const modelOf = (type, shape, preprocessing?) => ({
    model: { name: 'net', inputs: [{ name: 'x', type, shape }], preprocessing },
  });

  test("keeps the image's size when nothing gives one", async () => {
    expect((await runStep(toTensor, { image })).tensor.shape).toEqual([1, 3, 3, 4]);
  });

  test("takes size, layout, channels and type from a model's input", async () => {
    const { tensor } = await runStep(toTensor, { image }, { filter: 'nearest' }, modelOf('uint8', [1, 2, 2, 1]));
    expect(tensor).toEqual({ type: 'uint8', shape: [1, 2, 2, 1], data: Uint8Array.of(2, 4, 10, 12) });
  });

  test('follows published preprocessing, except where an option is given', async () => {
    const published = {
      size: [1, 3],
      resize: 'cover',
      cropFraction: 1,
      cropRounding: 'even',
      filter: 'nearest',
      mean: [1],
      scale: [9],
    };
    const { tensor } = await runStep(
      toTensor,
      { image },
      { scale: 2 },
      modelOf('float32', [1, 1, null, null], published),
    );
    expect([...tensor.data]).toEqual([1, 3, 5]);
  });

  test('refuses a model that takes no image', async () => {
    await expect(runStep(toTensor, { image }, {}, modelOf('float32', [1, 10]))).rejects.toThrow('takes no picture');
  });
});

describe('pixels that were given no scale', () => {
  const feed = (tensor, scale) => {
    const ports = [{ name: 'x', type: 'float32' }];
    const model = { name: 'net', inputs: ports, outputs: ports, preprocessing: { scale }, run: async (x) => x };
    return runStep(runModel, { x: tensor }, { model: 'net' }, { model });
  };

  test('are refused by a model that scales them, even after another step has read them', async () => {
    const { tensor } = await runStep(toTensor, { image });
    expect(Object.keys(structuredClone(tensor))).toEqual(['type', 'shape', 'data']);
    await expect(feed(tensor, [255])).rejects.toThrow('takes scaled pixels');
    await expect(feed(tensor, [1])).resolves.toBeDefined();
  });

  test("are refused from a user's step too, and taken once a scale is given", async () => {
    const { tensor } = await runStep(toTensor, { image }, { scale: 1 });
    await expect(feed(tensor, [255])).resolves.toBeDefined();
    await expect(feed({ ...tensor, unscaled: true }, [255])).rejects.toThrow('takes scaled pixels');
  });
});
