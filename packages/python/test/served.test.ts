import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { expect, onTestFinished, test } from 'vitest';
import { needs } from '../../../test/support/paths';
import { startServer } from '../../../test/support/serve';
import { configOf, create, folder, write } from './support';

const named = (name, options = { file: 'step.py' }) => ({
  name,
  ...configOf({ inputs: { x: 'number' }, outputs: { y: 'number' }, ...options }, { runOn: 'server' }),
});

test('a server runs only its own code, and a client never runs what it has downloaded', async (context) => {
  needs(context, 'slow');
  const configs = Object.entries({ double: 'y = 2 * x', triple: 'y = 3 * x' }).flatMap(([name, code]) => {
    write(`${name}/step.py`, code);
    return ['-c', write(`${name}/${name}.json`, JSON.stringify(named(name)))];
  });
  const running = await startServer([...configs, '--workers', '1', '--share'], { cwd: folder });
  onTestFinished(() => running.stop());
  const server = { url: running.url };

  // The two steps differ only in what their files hold.
  expect(await (await create(named('double'), { server })).run({ x: 5 })).toEqual({ y: 10 });
  expect(await (await create(named('triple'), { server })).run({ x: 5 })).toEqual({ y: 15 });

  const mark = join(folder, 'ran');
  const foreign = named('double', { code: `open(${JSON.stringify(mark)}, "w"); y = x` });
  await expect(createPipeline(foreign, { server })).rejects.toMatchObject({ code: 'server-mismatch' });
  expect(existsSync(mark)).toBe(false);

  const shared = `${running.url}/pipelines/double/config.json`;
  expect(await (await create(shared, { server })).run({ x: 1 })).toEqual({ y: 2 });
  await expect(createPipeline(shared, { runOn: { script: 'local' } })).rejects.toThrow(
    'downloaded config is never run',
  );
});
