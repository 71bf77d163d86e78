import { join } from 'node:path';
import { expect } from '@playwright/test';
import { test } from '../../support/in-page';
import { FIXTURES, lacking } from '../../support/paths';
import { startServer } from '../../support/serve';
import { largestDifference } from '../vision/tools';
import { EMBED, pull, TEXTS, TOLERANCE, VECTORS } from './support';

test('table and tensor steps are fetched for a config that has them', async ({ inPage }) => {
  const process = `
    initialSchema: !<Schema>
      columns: [!<Categorical> { name: size, stateNames: [S, L] }, !<Double> { name: x }]
    actionList: [transform: !<CategoricalToOneHotTransform> { columnName: size }]`;
  const config = {
    inputs: { text: 'string' },
    steps: {
      parsed: { use: 'table.parse', in: { text: 'text' } },
      encoded: { use: 'table.transform', with: { process }, in: { rows: 'parsed.rows' } },
      matrix: { use: 'table.toTensor', in: { rows: 'encoded.rows' } },
      best: { use: 'tensor.argmax', with: { labels: ['small', 'large', 'x'] }, in: { tensor: 'matrix.tensor' } },
    },
    outputs: { labels: 'best.label' },
  };
  const text = '{"size":"L","x":0.5}\n{"x":2,"size":"S"}';
  const outputs = await inPage(
    async ({ create }, [config, text]) => (await create(config)).run({ text }),
    [config, text],
  );
  expect(outputs).toEqual({ labels: ['large', 'x'] });
});

test('a text pipeline gives what transformers gives, in the page and offloaded', async ({ inPage, page }) => {
  test.skip(Boolean(lacking('slow')), lacking('slow'));
  test.setTimeout(300_000);
  const mirror = join(FIXTURES, 'text-mirror');
  await pull(EMBED, mirror);
  const embedWith = (options) =>
    inPage(
      async ({ create }, { text, options }) => {
        const pipeline = await create('/test/oracles/steps/embed.yaml', {
          mirror: '/fixtures/text-mirror',
          cache: false,
          ...options,
        });
        return [...(await pipeline.run({ text })).vectors.data];
      },
      { text: TEXTS, options },
    );
  const fetched = [];
  page.on('request', (request) => request.url().endsWith('.onnx') && fetched.push(request.url()));

  const running = await startServer([
    '-c',
    EMBED,
    '--mirror',
    mirror,
    '--workers',
    '1',
    '--cors',
    process.env.ISOLATED_ORIGIN,
  ]);
  const offloaded = await embedWith({ server: { url: running.url }, runOn: { encoded: 'server' } }).finally(() =>
    running.stop(),
  );
  expect(largestDifference(offloaded, VECTORS)).toBeLessThan(TOLERANCE);
  expect(fetched).toHaveLength(0);
  expect(largestDifference(await embedWith({}), VECTORS)).toBeLessThan(TOLERANCE);
  expect(fetched).toHaveLength(1);
});
