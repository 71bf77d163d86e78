import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { ROOT } from '../support/paths';

const { exports } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
/** What a page would get too, since a server that renders pages may resolve either. */
const files = Object.values(exports)
  .flatMap(function scripts(target) {
    return typeof target === 'string' ? [target] : Object.values(target).flatMap(scripts);
  })
  .filter((file) => file.endsWith('.js'));

const PROGRAM = `
  import { createHook } from 'node:async_hooks';
  const started = [];
  createHook({ init: (_, type) => /WORKER|PROCESS|TCP|UDP|GETADDR|Timeout/.test(type) && started.push(type) }).enable();
  globalThis.fetch = () => started.push('fetch');
  globalThis.Worker = function () { started.push('Worker'); };
  const names = [];
  for (const file of ${JSON.stringify(files)}) names.push(...Object.keys(await import(file)));
  process.on('exit', () => console.log(JSON.stringify({ started, names })));`;

test('P4: in bare Node, an import of any entry point starts no worker and no fetch, and Node exits', async () => {
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', PROGRAM], {
    cwd: ROOT,
  });
  const { started, names } = JSON.parse(stdout);
  expect(names).toEqual(expect.arrayContaining(['createPipeline', 'faces', 'openGallery', 'serveSteps']));
  expect([started, stderr]).toEqual([[], '']);
});
