import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { test } from '../../../../test/support/in-page';
import { FIXTURES } from '../../../../test/support/paths';

const CLASSIFIER = `pipeline:
  steps:
    - '@type': IMAGE_TO_NDARRAY
      config: { width: 4, height: 4, channel_layout: BGR, normalization: { type: SCALE_01 } }
    - { '@type': ONNX, modelUri: ../means.onnx, outputNames: [means] }
    - { '@type': CLASSIFIER_OUTPUT, labels: [blue, green, red] }`;
const CUSTOM = 'serving:\nsteps:\n  - { type: CUSTOM, custom_udf_clazz: com.example.Reverse }';
const PYTHON = 'serving:\nsteps:\n  - { type: PYTHON, python_code: pass, python_inputs: { a: INT } }';
const DRAWING = `steps: [{ '@type': DRAW_BOUNDING_BOX, color: red }]`;
const WORKER = `import { serveSteps } from '/dist/web/worker.js';
  const run = ({ records }) => ({ records: records.toReversed() });
  serveSteps([{ name: 'com.example.Reverse', inputs: { records: 'json' }, outputs: { records: 'json' }, run }]);`;

test('Konduit configs of both generations run in a page, but for Python', async ({ inPage }) => {
  mkdirSync(join(FIXTURES, 'konduit'), { recursive: true });
  const files = { 'classifier.yaml': CLASSIFIER, 'custom.yaml': CUSTOM, 'python.yaml': PYTHON, 'worker.js': WORKER };
  for (const [name, text] of Object.entries({ ...files, 'drawing.yaml': DRAWING }))
    writeFileSync(join(FIXTURES, 'konduit', name), text);

  const results = await inPage(async ({ create, url }) => {
    const image = new ImageData(12, 8);
    for (let at = 0; at < image.data.length; at += 4) image.data.set([204, 102, 51, 255], at);
    const { means, ...best } = await (await create(url('konduit/classifier.yaml'))).run({ image });
    const worker = () => new Worker(url('konduit/worker.js'), { type: 'module' });
    const { records } = await (await create(url('konduit/custom.yaml'), { worker })).run({ records: [[1], [2]] });
    const refusal = await create(url('konduit/python.yaml')).catch(({ message }) => message);
    const bounding_boxes = [{ '@x1': 0, '@x2': 1, '@y1': 0, '@y2': 1 }];
    const drawn = await (await create(url('konduit/drawing.yaml'))).run({ image, bounding_boxes });
    const pixels = [6, 54].map((at) => [...drawn.image.data.subarray(at * 4, at * 4 + 3)]);
    return { pixels, means: [...means.data], ...best, records, refusal };
  });
  expect(results).toEqual({
    pixels: [
      [255, 0, 0],
      [204, 102, 51],
    ],
    means: [0.2, 0.4, 0.8].map((mean) => expect.closeTo(mean, 5)),
    prob: expect.closeTo(0.8, 5),
    index: 2,
    label: 'red',
    records: [[2], [1]],
    refusal: expect.stringMatching(/python\.yaml:3:5.*Python does not run in a page/),
  });
});
