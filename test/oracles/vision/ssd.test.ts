import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { expect, test } from 'vitest';
import { DATA, needs, YUNET } from '../../support/paths';
import { ask } from './oracle';

test('a config with no code runs a real SSD, which finds the faces that OpenCV finds', async (context) => {
  needs(context, 'data', 'python');
  const image = join(DATA, 'crews/groups/sts-106.jpg');
  const detector = join(DATA, 'konduit/examples/data/facedetector/facedetector.onnx');
  const pipeline = await createPipeline(new URL('ssd.yaml', import.meta.url), { models: { detector } });
  context.onTestFinished(() => pipeline.dispose());
  const { detections } = await pipeline.run({ image });

  const [third] = ask([['photo', image, 640]]);
  const [expected] = ask([['faces', third, YUNET]]);
  expect(detections.map(({ label }) => label)).toEqual(Array(7).fill('face'));
  expect(expected).toHaveLength(7);
  for (const face of expected) {
    const [x, y, width, height] = face.box.map((value) => value * 3);
    const isNear = ({ box }) =>
      Math.hypot(box.x + box.width / 2 - x - width / 2, box.y + box.height / 2 - y - height / 2) < width / 5 &&
      Math.abs(box.height / height - 1) < 0.25;
    expect(detections.filter(isNear)).toHaveLength(1);
  }
});
