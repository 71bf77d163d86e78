import { expect, test } from 'vitest';
import { flattenAlpha } from '../../../packages/core/src/values/pixels';
import { cropImage, halveImage } from '../../../packages/vision/src/pixels/image';
import { resizeImage } from '../../../packages/vision/src/pixels/resize';
import { tensorWriter } from '../../../packages/vision/src/pixels/to-tensor';
import { fitSimilarity } from '../../../packages/vision/src/pixels/warp';
import { warp } from '../../../packages/vision/src/steps/geometry';
import { nms } from '../../../packages/vision/src/steps/nms';
import { needs } from '../../support/paths';
import { seeded } from '../../support/random';
import { ask } from './oracle';
import { largestDifference, noise, runStep } from './tools';

const times = (length, make) => Array.from({ length }, (_, i) => make(i));

// OpenCV keeps 11 bits of each weight and rounds once, so it may be one level away.
test.for([
  ['nearest', 0],
  ['triangle', 0],
  ['bicubic', 0],
  ['bilinear', 1],
] as const)('a %s resize, whole or a window, is within %i of its oracle', ([filter, tolerance], context) => {
  needs(context, 'python');
  const random = seeded(1);
  const upTo = (most) => 1 + Math.floor(random() * most);
  const sizes = [
    [1, 1, 7, 5],
    [9, 7, 1, 1],
    [1, 31, 6, 13],
    [31, 1, 13, 6],
    [40, 17, 40, 9],
    [17, 40, 9, 40],
    [64, 48, 32, 24],
    [601, 5, 7, 3],
    // Centres that fall exactly between two pixels.
    ...times(40, (i) => [2 + 2 * (i % 8), 14, 3 + 2 * i, 49]),
    ...times(80, () => times(4, () => upTo(70))),
  ];
  const cases = sizes.map(([width, height, ...size]) => [noise(random, width, height), ...size, filter]);
  const expected = ask(cases.map((each) => ['resize', ...each]));
  for (const [i, [image, width, height]] of cases.entries()) {
    const whole = resizeImage(image, width, height, filter);
    expect(largestDifference(whole.data, expected[i].data), `${sizes[i]}`).toBeLessThanOrEqual(tolerance);
    const [x, y] = [upTo(width) - 1, upTo(height) - 1];
    const window = { x, y, width: upTo(width - x), height: upTo(height - y) };
    const part = resizeImage(image, width, height, filter, window);
    expect(largestDifference(part.data, cropImage(whole, window).data), `${sizes[i]}`).toBe(0);
  }
});

test("halving, grey and transparency are Pillow's", (context) => {
  needs(context, 'python');
  const random = seeded(2);
  const image = noise(random, 61, 47);
  const clear = { ...image, data: image.data.map((value, i) => (i % 4 === 3 ? (i >> 2) % 256 : value)) };
  const [half, grey, flat] = ask([
    ['halve', image],
    ['grey', image],
    ['flatten', clear],
  ]);
  expect(halveImage(image)).toEqual(half);
  const write = tensorWriter({ layout: 'nchw', colour: 'grey', mean: 0, scale: 1, type: 'uint8' });
  expect([...write(image).data]).toEqual(grey);
  expect(largestDifference(flattenAlpha(clear).data, flat.data)).toBe(0);
});

test("a warp is within one level of OpenCV's, across the picture's edges too", async (context) => {
  needs(context, 'python');
  const random = seeded(3);
  const cases = times(40, (i) => {
    const [angle, scale, shear] = [random() * 7, 0.4 + random() * 2, random() - 0.5];
    const [cos, sin] = [Math.cos(angle) * scale, Math.sin(angle) * scale];
    const matrix = [cos, shear * cos - sin, 10 + random() * 20, sin, shear * sin + cos, 10 + random() * 10];
    return { image: noise(random, 1 + i, 1 + ((i * 7) % 30)), matrix };
  });
  const expected = ask(cases.map(({ image, matrix }) => ['warp', image, matrix, 41, 33]));
  for (const [i, inputs] of cases.entries()) {
    const { image } = await runStep(warp, inputs, { size: [41, 33] });
    expect(largestDifference(image.data, expected[i].data), `case ${i}`).toBeLessThanOrEqual(1);
  }
});

test("a fitted similarity is NumPy's least-squares solution", (context) => {
  needs(context, 'python');
  const random = seeded(4);
  const cases = times(30, (i) => times(2, () => times(2 + (i % 6), () => ({ x: random() * 900, y: random() * 900 }))));
  const expected = ask(cases.map((pair) => ['similarity', ...pair]));
  for (const [i, [from, to]] of cases.entries()) {
    expect(largestDifference(fitSimilarity(from, to), expected[i])).toBeLessThan(1e-7);
  }
});

test('NMS keeps the boxes that OpenCV keeps, in its order', async (context) => {
  needs(context, 'python');
  const random = seeded(5);
  const detections = times(200, (i) => ({
    box: { x: random() * 100, y: random() * 100, width: 20 + random() * 40, height: 20 + random() * 40 },
    score: (((i * 37) % 200) + 1) / 201,
    class: i % 3,
  }));
  const cases = [0.1, 0.3, 0.45, 0.7].flatMap((overlap) => [false, true].map((across) => [overlap, across]));
  const expected = ask(cases.map((each) => ['nms', detections, ...each]));
  for (const [i, [maxOverlap, acrossClasses]] of cases.entries()) {
    const kept = await runStep(nms, { detections }, { maxOverlap, acrossClasses });
    expect(kept.detections.map((each) => detections.indexOf(each))).toEqual(expected[i]);
  }
});
