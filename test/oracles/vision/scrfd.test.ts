// SCRFD's decoder against InsightFace's, on networks of random weights that record-scrfd.py made.
import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { asScrfd } from '../../../packages/faces/src/detectors/scrfd';
import { groupPhoto } from '../../support/paths';
import recorded from './recorded/scrfd.json';
import { largestDifference } from './tools';

const numbersOf = ({ box: { x, y, width, height }, landmarks }) => [
  ...[x, y, x + width, y + height],
  ...landmarks.flatMap((point) => [point.x, point.y]),
];

test.for(['cpu', 'wasm'])('faces() decodes SCRFD as InsightFace does, on %s', async (backend, context) => {
  for (const model of new Set(recorded.map((each) => each.model))) {
    const detector = join(import.meta.dirname, 'recorded', model);
    const pipeline = await createPipeline(faces({ detector, embedder: false }), { backend, threads: 1 });
    context.onTestFinished(() => pipeline.dispose());
    for (const { part, faces: lines } of recorded.filter((each) => each.model === model)) {
      const [left, top, width, height] = part;
      const image = await sharp(groupPhoto(2)).extract({ left, top, width, height }).png().toBuffer();
      const { faces: found } = await pipeline.run({ image });
      // A box that lies wholly in the padding is no face of the image.
      const expected = lines.map((line) => line.split(' ').map(Number)).filter(([x, y]) => x < width && y < height);
      expect(expected.length).toBeGreaterThan(3);
      expect(found, `${model} on ${part}`).toHaveLength(expected.length);
      for (const [x1, y1, x2, y2, score, ...points] of expected) {
        const distanceTo = (face) => largestDifference(numbersOf(face), [x1, y1, x2, y2, ...points]);
        const [nearest] = found.toSorted((a, b) => distanceTo(a) - distanceTo(b));
        // OpenCV's resizing rounds some pixels the other way.
        expect(distanceTo(nearest)).toBeLessThan(0.002 * (x2 - x1));
        expect(nearest.score).toBeCloseTo(score, 2);
      }
    }
  }
});

const withOutputs = (widths) => ({
  name: 'detector',
  inputs: [{ name: 'image', shape: [1, 3, 64, 64] }],
  outputs: widths.map((width, index) => ({ name: String(index), shape: [null, width] })),
});

test('an SCRFD without landmarks is refused, and other models are not taken for one', async () => {
  expect(() => asScrfd(withOutputs([1, 1, 1, 4, 4, 4]))).toThrow('gives no landmarks');
  expect(asScrfd(withOutputs([1, 4, 10]))).toBeUndefined();
  expect(asScrfd(withOutputs([1, 1, 1, 4, 4, 4, 80, 80, 80]))).toBeUndefined();

  const widths = [1, 4, 10, 1, 4, 10, 1, 4, 10];
  const heads = widths.map((width) => ({ type: 'float32', shape: [7, width], data: new Float32Array(7 * width) }));
  const image = { width: 8, height: 8, data: new Uint8ClampedArray(256) };
  const detecting = asScrfd(withOutputs(widths))(image, { run: async () => ({ ...heads }) }, { minScore: 0.5 });
  await expect(detecting).rejects.toThrow("are not SCRFD's for 64×64 pixels");
});
