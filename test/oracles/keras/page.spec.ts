import { expect } from '@playwright/test';
import { createPipeline } from 'inferloom';
import { test } from '../../support/in-page';
import { MODELS, recordedIn } from './recorded';

const configFor = (source) => ({
  inputs: { x: 'tensor' },
  models: { net: source },
  steps: { net: { use: 'model.run', with: { model: 'net' }, in: { input: 'x' } } },
  outputs: { y: 'net.output' },
});

async function runInPage({ create }, { config, x }) {
  const pipeline = await create({ ...config, models: { net: location.origin + config.models.net } });
  const { y } = await pipeline.run({
    x: { ...x, data: (x.type === 'int32' ? Int32Array : Float32Array).from(x.data) },
  });
  return { shape: y.shape, data: [...y.data] };
}

const near = ({ shape, data }) => ({ shape, data: [...data].map((value) => expect.closeTo(value, 5)) });

for (const { file, path, runs } of recordedIn(MODELS).filter(({ file }) => /cnn-2.h5|text-3.keras/.test(file))) {
  test(`${file} gives the same in a page as in Node and in Keras`, async ({ inPage, consoleLines }) => {
    const [
      {
        inputs: [x],
        outputs: [expected],
      },
    ] = runs;
    const found = await inPage(runInPage, {
      config: configFor(`/test/oracles/keras/models/${file}`),
      x: { ...x, data: [...x.data] },
    });
    expect(found).toEqual(near(expected));
    const pipeline = await createPipeline(configFor(path));
    expect(found).toEqual(near((await pipeline.run({ x }).finally(() => pipeline.dispose())).y));
    expect(consoleLines).toEqual([]);
  });
}

test('the readers run under a policy that forbids eval', async ({ page, inPage }) => {
  await page.context().route('**/*.js', async (route) => {
    const response = await route.fetch();
    const policy = "script-src 'self' 'wasm-unsafe-eval'";
    await route.fulfill({ response, headers: { ...response.headers(), 'content-security-policy': policy } });
  });
  for (const { file, runs } of recordedIn(MODELS).filter(({ file }) => file.startsWith('cnn-3'))) {
    const [x, expected] = [runs[0].inputs[0], runs[0].outputs[0]];
    const config = configFor(`/test/oracles/keras/models/${file}`);
    expect(await inPage(runInPage, { config, x: { ...x, data: [...x.data] } })).toEqual(near(expected));
  }
});
