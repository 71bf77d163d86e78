import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { floats } from '../../../../test/oracles/vision/tools';
import { open } from './open';

const recorded = (name) => readFileSync(new URL(`recorded/${name}`, import.meta.url));
const { rows, models } = JSON.parse(recorded('zip-maps.json'));

test.for([
  ['logistic', 'cpu'],
  ['forest', 'wasm'],
])("M11: skl2onnx's default export of %s gives labels and probabilities on %s", async ([name, backend]) => {
  const { classes, predicted, probabilities } = models[name];
  const best = { use: 'tensor.topK', with: { model: 'net', k: 3 }, in: { tensor: 'item' } };
  const config = {
    inputs: { x: 'tensor' },
    models: { net: recorded(`${name}.onnx`) },
    steps: {
      net: { use: 'model.run', with: { model: 'net' }, in: { input: 'x' } },
      each: { forEach: 'net.output_probability', steps: { best }, outputs: { labels: 'best.labels' } },
    },
    outputs: { label: 'net.output_label', probabilities: 'net.output_probability', each: 'each' },
  };
  const result = await (await open(config, { backend })).run({ x: floats([3, 4], rows) });

  expect(Array.from(result.label.data, String)).toEqual(predicted);
  expect(result.probabilities.shape).toEqual([3, 3]);
  expect([...result.probabilities.data]).toEqual(probabilities.flat().map((each) => expect.closeTo(each, 5)));
  expect(result.each.map(({ labels }) => Object.fromEntries(labels.map(({ label, score }) => [label, score])))).toEqual(
    probabilities.map((row) => Object.fromEntries(row.map((each, i) => [classes[i], expect.closeTo(each, 5)]))),
  );
});
