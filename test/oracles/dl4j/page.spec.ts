import { relative } from 'node:path';
import { expect } from '@playwright/test';
import { createPipeline } from 'inferloom';
import { test } from '../../support/in-page';
import { ROOT } from '../../support/paths';
import { casesIn, KEPT } from './oracle';

async function predict({ create }, { source, ports: [input, output], shape, data }) {
  const pipeline = await create({
    inputs: { x: 'tensor' },
    models: { net: source },
    steps: { net: { use: 'model.run', with: { model: 'net' }, in: { [input]: 'x' } } },
    outputs: { y: `net.${output}` },
  });
  const { y } = await pipeline.run({ x: { type: 'float32', shape, data: Float32Array.from(data) } });
  await pipeline.dispose();
  return { shape: y.shape, data: [...y.data] };
}

const near = ({ shape, data }) => ({ shape, data: [...data].map((value) => expect.closeTo(value, 4)) });

for (const [name, ...ports] of [
  ['convolution', 'input', 'output'],
  ['lstm', 'input', 'output'],
  ['classifier', 'x', 'y'],
]) {
  test(`a page gives what Node and DL4J give: ${name}`, async ({ inPage, page, consoleLines }) => {
    const { path, inputs, outputs } = (await casesIn(KEPT)).find((each) => each.name === name);
    const given = { ports, shape: inputs[0].shape, data: [...inputs[0].data] };
    const actual = await inPage(predict, { ...given, source: new URL(`/${relative(ROOT, path)}`, page.url()).href });
    expect(actual).toEqual(near(outputs[0]));
    expect(actual).toEqual(near(await predict({ create: createPipeline }, { ...given, source: path })));
    expect(consoleLines).toEqual([]);
  });
}
