import { segment } from 'inferloom/vision';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { plain } from '../../../packages/formats/test/metadata/models';
import { open } from '../../../packages/formats/test/metadata/open';
import { groupPhoto, SELFIE } from '../../support/paths';
import { largestDifference } from '../vision/tools';
import mediapipe from './recorded/mediapipe.json';
import { giving } from './support';

test("the selfie segmenter gives MediaPipe's mask, with no settings", async () => {
  const { data, info } = await sharp(groupPhoto(2)).ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  const byteAt = (_, at) => data[((at >> 10) * 4 * info.width + ((at >> 2) & 255) * 4) * 4 + (at & 3)];
  const image = { width: 256, height: 256, data: Uint8ClampedArray.from({ length: 256 * 256 * 4 }, byteAt) };
  const { mask } = await (await open(segment({ segmenter: SELFIE }))).run({ image });
  const levels = mediapipe.selfie.map((_, at) => mask.data[(at >> 5) * 8 * 256 + (at & 31) * 8]);
  expect(largestDifference(levels, mediapipe.selfie)).toBeLessThanOrEqual(1);
  expect([Math.min(...levels), Math.max(...levels)]).toEqual([0, 255]);
});

// Logits for two cells side by side: the left is background, and the right is a dog.
const PLANES = [
  [1, 3, 1, 2],
  [9, -9, -9, -9, -9, 9],
];
const LABELS = ['background', 'cat', 'dog'];

async function maskOf(outputs, options, image = plain(4, 1, 0), labels = LABELS) {
  const segmenter = { source: giving(outputs, { input: [1, 3, 4, 4] }), labels };
  const { mask } = await (await open(segment({ segmenter, scale: 255, activation: 'softmax', ...options }))).run({
    image,
  });
  expect(mask.shape).toEqual([image.height, image.width]);
  return [...mask.data];
}

test('of several classes, it keeps all but the background, or those that are named', async () => {
  // As cv2.resize(np.uint8([[0, 255]]), (4, 1)).
  expect(await maskOf({ y: PLANES }, {})).toEqual([0, 64, 191, 255]);
  expect(await maskOf({ y: PLANES }, { classes: ['cat', 0] })).toEqual([255, 191, 64, 0]);
  const interleaved = [
    [1, 2, 1, 3],
    [9, -9, -9, -9, -9, 9],
  ];
  expect(await maskOf({ a: PLANES, b: interleaved }, { output: 'b' }, plain(1, 4, 0))).toEqual([0, 64, 191, 255]);
});

test('padding is taken off, and what was cropped off is background', async () => {
  const rows = [[1, 1, 4, 4], [0, 1, 0.2, 0].flatMap((score) => Array(4).fill(score))];
  const options = { activation: 'none', resize: 'contain' };
  expect(await maskOf({ y: rows }, options, plain(4, 2, 0))).toEqual([255, 255, 255, 255, 51, 51, 51, 51]);
  const full = [[1, 1, 4, 4], Array(16).fill(1)];
  expect(await maskOf({ y: full }, { ...options, resize: 'cover' }, plain(4, 2, 0))).toEqual([
    0, 255, 255, 0, 0, 255, 255, 0,
  ]);
});

test.for([
  ['no label for the background', {}, ['wall', 'cat', 'dog'], '"classes"'],
  ['an unknown class', { classes: ['dgo'] }, LABELS, 'Did you mean "dog"?'],
  ['logits taken for probabilities', { activation: 'none' }, LABELS, '"activation"'],
])('%s is refused', async ([, options, labels, message]) => {
  await expect(maskOf({ y: PLANES }, options, undefined, labels)).rejects.toThrow(message);
});
