import { join } from 'node:path';
import { test as base } from '@playwright/test';
import { bundle } from '../../../../test/support/bundle';
import { FIXTURES, lacking, ROOT } from '../../../../test/support/paths';
import { toPlain } from './plain';
import { checkOperators, checkRandom, RANDOM } from './suites';

const FOLDER = join(FIXTURES, `webgpu-${process.pid}`);

base.beforeAll(() => bundle(join(ROOT, 'packages/compiler/test/webgpu/in-page.ts'), FOLDER));

const test = base.extend({
  async engineFor({ page }, use) {
    await page.route('**/bundle/*', (route) =>
      route.fulfill({ path: join(FOLDER, route.request().url().split('/').pop()) }),
    );
    await page.goto(`${process.env.PLAIN_ORIGIN}/test/conformance/page.html`);
    const call = (name, argument) =>
      page.evaluate(async ([name, argument]) => (await import('/bundle/in-page.js'))[name](argument), [name, argument]);
    await use((form, isPlain = false) => ({
      async open({ format, graph, inputs, outputs, batched }) {
        await call('open', { model: toPlain({ format, graph, inputs, outputs, batched }), form, isPlain });
        return { run: (feeds, wanted) => call('run', { feeds, wanted }), dispose: () => call('dispose') };
      },
    }));
  },
});

for (const name of Object.keys(RANDOM))
  test(`random ${name} agree with ONNX Runtime`, ({ engineFor }) => checkRandom(engineFor, name, [1, 9]));

// Dawn in Node runs them all, through the same shader compiler and four times as fast.
test("every fourth of ONNX's operator tests passes", ({ engineFor }) => {
  test.skip(Boolean(lacking('python')), lacking('python'));
  return checkOperators(engineFor, 4);
});
