import { join } from 'node:path';
import { expect } from '@playwright/test';
import { createPipeline } from 'inferloom';
import { test } from '../../support/in-page';
import { configFor, numbered, RECORDED, readCase } from './cases';

const plain = (tensors) =>
  Object.fromEntries(
    Object.entries(tensors).map(([name, { type, shape, data }]) => [name, { type, shape, data: [...data] }]),
  );

const near = (tensors) =>
  Object.fromEntries(
    Object.entries(plain(tensors)).map(([name, each]) => [
      name,
      { ...each, data: each.data.map((x) => expect.closeTo(x, 5)) },
    ]),
  );

async function runInPage({ create }, { config, inputs }) {
  config.models.net.source = location.origin + config.models.net.source;
  const pipeline = await create(config);
  for (const each of Object.values(inputs))
    each.data = (each.type === 'int32' ? Int32Array : Float32Array).from(each.data);
  const results = Object.entries(await pipeline.run(inputs));
  return Object.fromEntries(results.map(([name, { type, shape, data }]) => [name, { type, shape, data: [...data] }]));
}

for (const path of ['keras3-cnn/saved_model.pb', 'frozen-while/frozen.pb', 'tf1-bert/frozen.pb']) {
  test(`${path} gives the same in a page as in Node and in TensorFlow`, async ({ inPage, consoleLines }) => {
    const { model, runs } = readCase(join(RECORDED, path, '..'));
    const run = runs.at(-1);
    const inputs = numbered('in', run.inputs);
    const config = configFor({ ...model, source: `/test/oracles/tensorflow/recorded/${path}` }, run);
    const found = await inPage(runInPage, { config, inputs: plain(inputs) });
    expect(found).toEqual(near(numbered('out', run.outputs)));
    const pipeline = await createPipeline(configFor(model, run));
    expect(found).toEqual(near(await pipeline.run(inputs).finally(() => pipeline.dispose())));
    expect(consoleLines).toEqual([]);
  });
}
