import { createPipeline } from 'inferloom';
import { classify } from 'inferloom/vision';
import * as ort from 'onnxruntime-node';
import { expect, test } from 'vitest';
import { writeOnnx } from '../../../packages/formats/src/onnx/write';
import { readModel } from '../../../packages/formats/src/read-model';
import { groupPhoto, LANDSCAPE, MODEL_CACHE } from '../../support/paths';
import recorded from './recorded/resnets.json';
import { checkpointOf, configsOf, pattern, shapesOf, variants } from './tiny-resnet';
import { largestDifference, modelFiles } from './tools';

process.env.INFERLOOM_CACHE = MODEL_CACHE;

const PICTURES = { landscape: LANDSCAPE, group: groupPhoto(2) };

test.for(recorded.published)(
  'classify() gives what its own library gives for $source',
  { timeout: 300_000 },
  async ({ source, pictures }, context) => {
    const classifier = source.includes('resnet-50') ? undefined : source;
    const pipeline = await createPipeline(classify({ classifier, topK: 10 })).catch((error) => {
      if (error.code === 'download-failed') context.skip(`needs the hub: ${error.reason}`);
      throw error;
    });
    context.onTestFinished(() => pipeline.dispose());
    for (const [name, expected] of Object.entries(pictures)) {
      const { labels } = await pipeline.run({ image: PICTURES[name] });
      expect(labels.map(({ label }) => label)).toEqual(expected.labels);
      const ratios = labels.map(({ score }, i) => score / expected.scores[i]);
      expect(largestDifference(ratios, Array(10).fill(1)), name).toBeLessThan(0.001);
    }
  },
);

test.for(variants)('a small ResNet gives the recorded logits: $name', async (variant) => {
  const { runnable } = await readModel(modelFiles(checkpointOf(shapesOf(variant)), configsOf(variant)), {});
  const session = await ort.InferenceSession.create(writeOnnx(runnable.graph));
  const shape = [1, 3, 70, 45];
  const pixels = pattern('pixels', shape).map((value) => value * 50);
  const { logits } = await session.run({ pixels: new ort.Tensor(pixels, shape) });
  await session.release();
  expect(largestDifference(logits.data, variant.logits)).toBeLessThan(1e-4);
});
