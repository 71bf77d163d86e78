import { expect } from '@playwright/test';
import { test } from '../../../../test/support/in-page';
import { classifier } from './models';

test('M8: a page reads the files beside a model, on a server that answers any other path with HTML', async ({
  inPage,
  page,
}) => {
  const files = {
    'model.onnx': Buffer.from(classifier(['Softmax'])),
    'preprocessor_config.json': JSON.stringify({ size: 4, do_normalize: false }),
    'labels.txt': '0 red\n1 green\n2 blue\n',
  };
  await page
    .context()
    .route('**/beside/*', (route) =>
      route.fulfill({ body: files[route.request().url().split('/').at(-1)] ?? '<!doctype html>' }),
    );
  const result = await inPage(async ({ create }) => {
    const { classify } = await import('inferloom/vision');
    const pipeline = await create(classify({ classifier: '/beside/model.onnx', topK: 1 }));
    const { labels } = await pipeline.run({ image: { width: 1, height: 1, data: Uint8Array.of(0, 255, 0) } });
    return { labels, notices: pipeline.notices };
  });
  expect(result).toEqual({
    labels: [{ label: 'green', score: expect.closeTo(Math.E / (2 + Math.E), 4) }],
    notices: [],
  });
});
