import { createImage, flattenAlpha } from '@inferloom/core';
import { describe, expect, test } from 'vitest';
import { picture } from '../../../../test/oracles/vision/tools';
import { fitImage } from './fit';
import { halveImage } from './image';
import { resizeImage } from './resize';
import { readImagePort, tensorWriter } from './to-tensor';
import { fitSimilarity, invertAffine, warpImage } from './warp';

describe('resizing', () => {
  test.for([
    ['nearest', [10, 20, 30, 40], [20, 40]],
    // The centres fall at −0.25, 0.25, 0.75 and 1.25.
    ['bilinear', [0, 100], [0, 25, 75, 100]],
    ['bilinear', [0, 70, 140, 210], [35, 175]],
    // Weights of 3, 3 and 1 sevenths.
    ['triangle', [0, 70, 140, 210], [50, 160]],
    ['bicubic', [255, 255, 255], [255, 255, 255, 255, 255]],
  ])('%s takes %j to %j, across and down', ([filter, from, to]) => {
    const column = (values) => picture(values.map((value) => [value]));
    expect(resizeImage(picture([from]), to.length, 1, filter)).toEqual(picture([to]));
    expect(resizeImage(column(from), 1, to.length, filter)).toEqual(column(to));
  });

  test('nearest never makes up a value, even where a centre lies on an edge', () => {
    for (let width = 2; width <= 12; width += 2) {
      const stripes = picture([Array.from({ length: width }, (_, x) => (x % 2) * 255)]);
      for (let to = 3; to < 200; to += 2) {
        const { data } = resizeImage(stripes, to, 1, 'nearest');
        expect(
          data.find((value) => value % 255 !== 0),
          `${width} to ${to}`,
        ).toBeUndefined();
      }
    }
  });

  test('halving rounds the mean of four and leaves out an odd edge', () => {
    expect(
      halveImage(
        picture([
          [1, 2, 99],
          [3, 4, 99],
          [99, 99, 99],
        ]),
      ),
    ).toEqual(picture([[3]]));
  });

  test('pixels that start off a word boundary are read', () => {
    const data = Uint8ClampedArray.of(0, 1, 2, 3, 255).subarray(1);
    expect(resizeImage({ width: 1, height: 1, data }, 2, 1, 'nearest')).toEqual(
      picture([
        [
          [1, 2, 3],
          [1, 2, 3],
        ],
      ]),
    );
  });
});

test('white shows through transparency', () => {
  const data = Uint8ClampedArray.of(9, 9, 9, 0, 0, 100, 255, 51);
  expect(flattenAlpha({ width: 2, height: 1, data })).toEqual(picture([[255, [204, 224, 255]]]));
});

test('an image with no pixels, or too many, is refused', () => {
  expect(() => createImage(0, 5)).toThrow('no pixels');
  expect(() => createImage(1e5, 1e5)).toThrow('over the limit');
});

describe('fitting', () => {
  const fit = (row, settings) => fitImage(picture([row]), { filter: 'nearest', ...settings });

  test('contain pads around the image, or past its corner', () => {
    const centred = fit([1, 2], { size: [2, 4], resize: 'contain', pad: 114 });
    expect(centred.image).toEqual(
      picture([
        [114, 114],
        [1, 2],
        [114, 114],
        [114, 114],
      ]),
    );
    expect(centred.placement).toEqual({
      x: 0,
      y: 1,
      scaleX: 1,
      scaleY: 1,
      width: 2,
      height: 4,
      imageWidth: 2,
      imageHeight: 1,
    });
    const cornered = fit([1, 2], { size: [2, 3], resize: 'contain', align: 'corner' });
    expect(cornered.image).toEqual(
      picture([
        [1, 2],
        [0, 0],
        [0, 0],
      ]),
    );
  });

  test('contain keeps a pixel of a very thin image', () => {
    const { image } = fit(Array(99).fill(7), { size: [2, 2], resize: 'contain' });
    expect(image).toEqual(
      picture([
        [7, 7],
        [0, 0],
      ]),
    );
  });

  // Python's round() gives 0, 2 and 2 for 0.5, 1.5 and 2.5.
  test.for([
    [2, 0, 0],
    [3, 1, 1],
    [4, 1, 2],
    [6, 2, 2],
  ])('cover keeps, of %i pixels, number %i, or %i rounding to even', ([length, down, even]) => {
    const row = [...Array(length).keys()];
    expect(fit(row, { size: [1, 1], resize: 'cover' }).image).toEqual(picture([[down]]));
    expect(fit(row, { size: [1, 1], resize: 'cover', cropRounding: 'even' }).image).toEqual(picture([[even]]));
  });

  test('cover with a crop fraction resizes to more than it keeps', () => {
    const { image, placement } = fit([1, 2], { size: [2, 2], resize: 'cover', cropFraction: 0.5 });
    expect(image).toEqual(
      picture([
        [1, 2],
        [1, 2],
      ]),
    );
    expect(placement).toMatchObject({ x: -3, y: -1, scaleX: 4, scaleY: 4 });
  });
});

describe('tensors', () => {
  const image = picture([
    [
      [10, 20, 30],
      [255, 0, 0],
    ],
  ]);
  const plain = { layout: 'nchw', colour: 'rgb', mean: 0, scale: 1, type: 'float32' };

  test.for([
    [{}, [1, 3, 1, 2], Float32Array.of(10, 255, 20, 0, 30, 0)],
    [{ layout: 'nhwc' }, [1, 1, 2, 3], Float32Array.of(10, 20, 30, 255, 0, 0)],
    [{ colour: 'bgr', mean: [1, 2, 3], scale: [1, 2, 4] }, [1, 3, 1, 2], Float32Array.of(29, -1, 9, -1, 1.75, 63)],
    [{ colour: 'bgr', layout: 'nhwc', type: 'int32' }, [1, 1, 2, 3], Int32Array.of(30, 20, 10, 0, 0, 255)],
    [{ colour: 'grey', layout: 'nhwc' }, [1, 1, 2, 1], Float32Array.of(18, 76)],
    [{ type: 'int8', mean: 128 }, [1, 3, 1, 2], Int8Array.of(-118, 127, -108, -128, -98, -128)],
    [{ type: 'uint8', mean: 15, scale: 0.75 }, [1, 3, 1, 2], Uint8Array.of(0, 255, 7, 0, 20, 0)],
  ])('%j', ([format, shape, data]) => {
    expect(tensorWriter({ ...plain, ...format })(image)).toEqual({ type: format.type ?? 'float32', shape, data });
  });

  test('a mean of the wrong length is refused', () => {
    expect(() => tensorWriter({ ...plain, mean: [1, 2] })).toThrow('"mean" has 2 numbers');
  });

  test.for([
    [[1, 3, 240, 320], { layout: 'nchw', channels: 3, size: [320, 240] }],
    [[null, 28, 14, 1], { layout: 'nhwc', channels: 1, size: [14, 28] }],
    [[1, null, null, 3], { layout: 'nhwc', channels: 3 }],
    [[1, 8, 8, 8], undefined],
    [[1, 784], undefined],
  ])('an input of %j is read as %j', ([shape, port]) => {
    expect(readImagePort({ name: 'x', type: 'float32', shape })).toEqual(port);
  });
});

describe('warping', () => {
  test('half a pixel across blends with black at the edges', () => {
    expect(warpImage(picture([[100, 200]]), [1, 0, -0.5, 0, 1, 0], 4, 1)).toEqual(picture([[50, 150, 100, 0]]));
  });

  test('a quarter turn at twice the size is recovered', () => {
    const matrix = fitSimilarity(
      [
        { x: 0, y: 0 },
        { x: 1, y: 0 },
      ],
      [
        { x: 5, y: 7 },
        { x: 5, y: 9 },
      ],
    );
    expect(matrix).toEqual([0, -2, 5, 2, 0, 7]);
    expect(invertAffine(matrix)).toEqual([0, 0.5, -3.5, -0.5, 0, 2.5]);
  });

  test('points that coincide have no transform', () => {
    const points = Array(5).fill({ x: 3, y: 3 });
    expect(invertAffine(fitSimilarity(points, points))).toBeUndefined();
  });
});
