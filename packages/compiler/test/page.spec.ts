// Each browser has its own WASM compiler, and its own reading of relaxed SIMD, or none.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { InferenceSession, Tensor } from 'onnxruntime-node';
import { test } from '../../../test/support/in-page';
import { FIXTURES, lacking } from '../../../test/support/paths';
import { errorOf } from './drawing';
import { randomNetwork } from './random-float';
import { randomQuantised } from './random-int8';

// Where a browser's suite cannot run, this test stands for it.
for (const browser of ['chromium', 'firefox', 'webkit'] as const) {
  const why = browser === 'chromium' ? lacking('slow') : lacking('slow', browser);
  test.skip(({ browserName }) => browserName === browser && Boolean(why), why);
}

test('random float and int8 networks, compiled in the page, agree with ONNX Runtime in Node', async ({ inPage }, {
  project,
}) => {
  const networks = [1, 2, 3, 4, 5, 6].flatMap((seed) => [
    { ...randomNetwork(seed, seed === 1), tolerance: 5e-5 },
    { ...randomQuantised(seed, 64), tolerance: 0 },
    { ...randomQuantised(seed + 8, 128), tolerance: 0 },
  ]);
  mkdirSync(join(FIXTURES, project.name), { recursive: true });
  const files = networks.map(({ program, x }, index) => {
    const file = `${project.name}/${index}`;
    writeFileSync(join(FIXTURES, `${file}.onnx`), program.bytes);
    writeFileSync(join(FIXTURES, file), x.data);
    return { file, shape: x.shape };
  });

  const found = await inPage(async ({ create, url, bytes }, files) => {
    const each = (make) => Object.fromEntries(files.map((file, index) => [`n${index}`, make(file, `n${index}`)]));
    const config = {
      inputs: { x: each(() => 'tensor') },
      models: each(({ file }) => url(`${file}.onnx`)),
      steps: each((_, name) => ({ use: 'model.run', with: { model: name }, in: { input: `x.${name}` } })),
      outputs: each((_, name) => `${name}.y`),
    };
    const pipeline = await create(config, { threads: 2 });
    for (const given of files) given.data = new Float32Array((await bytes(given.file)).buffer);
    const outputs = await pipeline.run({ x: each(({ shape, data }) => ({ shape, data })) });
    return Object.entries(outputs).map(([name, y]) => ({ y: y.data.join(), ...pipeline.backend.models[name] }));
  }, files);

  for (const [index, { program, x, tolerance }] of networks.entries()) {
    const oracle = await InferenceSession.create(program.bytes, { graphOptimizationLevel: 'disabled' });
    const { y } = await oracle.run({ x: new Tensor(x.data, x.shape) });
    expect(found[index]).toMatchObject({ engine: 'compiled', threads: 2 });
    expect(errorOf(found[index].y.split(',').map(Number), y.data), `network ${index}`).toBeLessThanOrEqual(tolerance);
  }
});
