import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
import { expect, test } from 'vitest';
import { DATA, groupPhoto, needs, YUNET } from '../support/paths';
import { sfaceTwin } from '../support/sface-twin';
import { ask } from './oracle';
import { cosine, largestDifference } from './tools';

test("faces() agrees with OpenCV's FaceDetectorYN and FaceRecognizerSF", async (context) => {
  needs(context, 'data', 'python');
  const folder = mkdtempSync(join(tmpdir(), 'inferloom-'));
  context.onTestFinished(() => rmSync(folder, { recursive: true }));
  const twin = join(folder, 'twin.onnx');
  writeFileSync(twin, sfaceTwin());
  const images = ask([
    ['photo', groupPhoto(1), 640],
    ['photo', groupPhoto(3), 501],
    ['photo', join(DATA, 'crews/groups/sts-106.jpg'), 640],
  ]);
  const answers = ask(images.map((image) => ['faces', image, YUNET, twin]));
  const pipeline = await createPipeline(faces({ detector: YUNET, embedder: twin }));
  context.onTestFinished(() => pipeline.dispose());

  for (const [index, image] of images.entries()) {
    const [{ faces: found }, expected] = [await pipeline.run({ image }), answers[index]];
    expect(expected.length).toBeGreaterThanOrEqual(3);
    expect(found).toHaveLength(expected.length);
    for (const [i, { box, score, landmarks, embedding }] of found.entries()) {
      const [same, another] = [expected[i], expected[(i + 1) % expected.length]];
      const points = landmarks.flatMap(({ x, y }) => [x, y]);
      expect(largestDifference([box.x, box.y, box.width, box.height], same.box)).toBeLessThan(0.01);
      expect(largestDifference(points, same.landmarks)).toBeLessThan(0.01);
      expect(score).toBeCloseTo(same.score, 4);
      expect(cosine(embedding, same.embedding)).toBeGreaterThan(0.9999);
      // The agreement means something only if the twin notices a wrong crop.
      expect(cosine(embedding, same.swapped)).toBeLessThan(0.99);
      expect(cosine(embedding, another.embedding)).toBeLessThan(0.99);
    }
  }
});
