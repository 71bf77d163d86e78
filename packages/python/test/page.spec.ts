import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { test } from '../../../test/support/in-page';
import { FIXTURES, lacking, PYTHON } from '../../../test/support/paths';
import { startServer } from '../../../test/support/serve';

const configFor = (runOn, code = 'second = first + 2') => ({
  inputs: { first: 'tensor' },
  steps: {
    add: {
      use: 'python.run',
      with: { code, inputs: { first: 'tensor' }, outputs: { second: 'tensor' } },
      in: { first: 'first' },
      runOn,
    },
  },
  outputs: { second: 'add.second' },
});

test('Python in a page is refused at planning', ({ inPage }) =>
  inPage(
    ({ create, expectError }, config) =>
      expectError(create(config), 'invalid-config', 'step "add"', 'not run in a page', 'runOn: server'),
    configFor(undefined),
  ));

test("a page reaches the server's Python, and no other", async ({ inPage }) => {
  test.skip(Boolean(lacking('python', 'slow')), lacking('python', 'slow'));
  writeFileSync(join(FIXTURES, 'python.json'), JSON.stringify(configFor('server')));
  const flags = ['-c', 'python.json', '--workers', '1', '--cors', process.env.ISOLATED_ORIGIN];
  const running = await startServer(flags, { env: { INFERLOOM_PYTHON: PYTHON } });
  const given = {
    server: { url: running.url, fallback: 'local' },
    own: [configFor('server'), configFor('auto')],
    other: configFor('server', 'second = first'),
  };
  const results = await inPage(async ({ create, expectError }, { server, own, other }) => {
    await expectError(create(other, { server }), 'server-mismatch', 'with.code');
    const first = { type: 'int32', shape: [], data: Int32Array.of(33) };
    const outputs = await Promise.all(own.map(async (config) => (await create(config, { server })).run({ first })));
    return outputs.map(({ second }) => [second.type, second.shape, ...second.data]);
  }, given).finally(() => running.stop());
  expect(results).toEqual(Array(2).fill(['int32', [], 35]));

  // There is nothing to fall back on.
  await inPage(
    ({ create, expectError }, { server, own }) => expectError(create(own[0], { server }), 'server-unavailable'),
    given,
  );
});
