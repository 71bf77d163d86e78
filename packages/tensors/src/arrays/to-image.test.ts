import { expect, test } from 'vitest';
import { floats, picture, runStep } from '../../../../test/oracles/vision/tools';
import { sigmoid } from './sigmoid';
import { toImage } from './to-image';

const imageOf = async (tensor, options = {}) => (await runStep(toImage, { tensor }, options)).image;
const TWO = picture([
  [
    [10, 20, 30],
    [40, 50, 60],
  ],
]);

test('tensor.sigmoid scores each logit apart', async () => {
  const { tensor } = await runStep(sigmoid, { tensor: floats([2, 2], [0, Math.log(3), -1000, 1000]) });
  expect(tensor).toEqual(floats([2, 2], [0.5, 0.75, 0, 1]));
});

test('tensor.toImage reads planes, interleaved channels and either order of colours', async () => {
  expect(await imageOf(floats([1, 3, 1, 2], [10, 40, 20, 50, 30, 60]), { scale: 1 })).toEqual(TWO);
  const bytes = { type: 'uint8', shape: [1, 2, 3], data: Uint8Array.of(30, 20, 10, 60, 50, 40) };
  expect(await imageOf(bytes, { colour: 'bgr', layout: 'nhwc' })).toEqual(TWO);
  const scaled = floats([3, 1, 2], [0, 3, 0, 6, 0, 1]);
  expect(await imageOf(scaled, { mean: [10, 20, 30], scale: [10, 5, 30] })).toEqual(TWO);
});

test('one channel is grey, rounded and clipped', async () => {
  expect(await imageOf(floats([2, 2], [-1, 0.4, 2, Number.NaN]), { scale: 255 })).toEqual(
    picture([
      [0, 102],
      [255, 0],
    ]),
  );
  expect(await imageOf({ type: 'bool', shape: [1, 2], data: Uint8Array.of(0, 1) })).toEqual(picture([[0, 255]]));
});

test.for([
  [[2, 2], {}, '"scale"'],
  [[1, 3, 2, 3], { scale: 1 }, '"layout"'],
  [[1, 2, 4, 4], { scale: 1, layout: 'nchw' }, '2 channels'],
  [[2, 3, 2, 2], { scale: 1 }, 'not one picture'],
  [[4], { scale: 1 }, 'not one picture'],
])('tensor.toImage refuses %j with %j', async ([shape, options, message]) => {
  const tensor = floats(shape, Array(shape.reduce((a, b) => a * b)).fill(0));
  await expect(imageOf(tensor, options)).rejects.toThrow(message);
});
