import { expect, test } from 'vitest';
import { visionCli } from './index';

test.for([
  [['logits'], 'classify', 'classifier'],
  [['embedding'], 'embed-image', 'embedder'],
  [['logits', 'pred_boxes'], 'detect', 'detector'],
])('the samples of a model that gives %j go through %s', async ([names, name, model]) => {
  const info = { outputs: names.map((each) => ({ name: each })), preprocessing: {} };
  expect(await visionCli.samplePipeline(info)).toMatchObject({ config: { name }, model });
});
