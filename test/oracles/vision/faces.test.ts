import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
import { expect, test } from 'vitest';
import { rollOf } from '../../../packages/faces/src/view';
import { DATA, groupPhoto, needs, SFACE, YUNET } from '../../support/paths';
import { ask } from './oracle';
import { cosine, largestDifference } from './tools';

const away = ([x, y], box) => Math.hypot(x - box.x, y - box.y);

test("faces() agrees with OpenCV's FaceDetectorYN and FaceRecognizerSF", async (context) => {
  needs(context, 'data', 'python');
  const images = ask([
    ['photo', groupPhoto(1), 640],
    ['photo', groupPhoto(3), 501],
    ['photo', join(DATA, 'crews/groups/sts-106.jpg'), 640],
  ]);
  const answers = ask(images.map((image) => ['faces', image, YUNET, SFACE]));
  const pipeline = await createPipeline(faces({ detector: YUNET, embedder: SFACE }));
  context.onTestFinished(() => pipeline.dispose());

  for (const [index, image] of images.entries()) {
    const [{ faces: found }, expected] = [await pipeline.run({ image }), answers[index]];
    expect(expected.length).toBeGreaterThanOrEqual(3);
    expect(found).toHaveLength(expected.length);
    // OpenCV takes no second look at a tilted face.
    const upright = found.filter(({ landmarks }) => Math.abs(rollOf(landmarks)) < 0.35);
    expect(upright.length).toBeGreaterThan(found.length / 2);
    for (const { box, score, landmarks, embedding } of upright) {
      // A second look changes the score of a face that YuNet is unsure of, and so the order.
      const [same, another] = expected.toSorted((a, b) => away(a.box, box) - away(b.box, box));
      const points = landmarks.flatMap(({ x, y }) => [x, y]);
      expect(largestDifference([box.x, box.y, box.width, box.height], same.box)).toBeLessThan(0.01);
      expect(largestDifference(points, same.landmarks)).toBeLessThan(0.01);
      if (same.score > 0.92) expect(score).toBeCloseTo(same.score, 4);
      expect(cosine(embedding, same.embedding)).toBeGreaterThan(0.9999);
      // The agreement means something only if a wrong crop shows.
      expect(cosine(embedding, same.swapped)).toBeLessThan(0.99);
      expect(cosine(embedding, another.embedding)).toBeLessThan(0.99);
    }
  }
});
