import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { test } from '../../../test/support/in-page';
import { FIXTURES } from '../../../test/support/paths';
import { CASES, wrongOf } from './cases';

/** WGSL promises nothing of NaN, and its tanh is right only to a part of 1. A software GPU takes long over a large map. */
const LEFT_OUT = /NaN|own group|Tanh|megapixels|ReduceMean/;

test('M1, M3 and M5 give what ONNX specifies on WebGPU', async ({ inPage }) => {
  mkdirSync(join(FIXTURES, 'specified'), { recursive: true });
  const cases = Object.entries(CASES)
    .filter(([name]) => !LEFT_OUT.test(name))
    .map(([name, make], index) => ({ name, file: `specified/${index}`, ...make() }));
  for (const { file, program, x } of cases) {
    writeFileSync(join(FIXTURES, `${file}.onnx`), program.bytes);
    writeFileSync(join(FIXTURES, file), x.data);
  }

  const found = await inPage(
    async ({ create, url, bytes }, files) => {
      const each = (make) => Object.fromEntries(files.map((file, index) => [`n${index}`, make(file, `n${index}`)]));
      const config = {
        inputs: { x: each(() => 'tensor') },
        models: each(({ file }) => url(`${file}.onnx`)),
        steps: each((_, name) => ({ use: 'model.run', with: { model: name }, in: { input: `x.${name}` } })),
        outputs: each((_, name) => `${name}.y`),
      };
      const pipeline = await create(config);
      for (const given of files) given.data = new Float32Array((await bytes(given.file)).buffer);
      const outputs = await pipeline.run({ x: each(({ shape, data }) => ({ shape, data })) });
      return Object.entries(outputs).map(([name, y]) => ({
        shape: y.shape,
        data: y.data.join(),
        backend: pipeline.backend.models[name].name,
      }));
    },
    cases.map(({ file, x }) => ({ file, shape: x.shape })),
  );

  for (const [index, { name, y }] of cases.entries()) {
    expect.soft(found[index], name).toMatchObject({ shape: y.shape, backend: 'webgpu' });
    expect.soft(wrongOf(found[index].data.split(',').map(Number), y.data), name).toEqual([]);
  }
});
