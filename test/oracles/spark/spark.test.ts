import { execFile } from 'node:child_process';
import { copyFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { workspace } from '../../../packages/tables/test/command';
import { needs, PYTHON, ROOT } from '../../support/paths';
import { tinyModels } from '../../support/tiny-models';
import { KEPT } from '../dl4j/oracle';
import { sparkSubmit } from './submit';

const modelStep = (input) => ({ use: 'model.run', with: { model: 'm' }, in: { input } });

const FILES = {
  'env/package.json': {},
  'env/affine.onnx': tinyModels()['affine.onnx'],
  'env/means.onnx': tinyModels()['means.onnx'],
  'env/counted.json': {
    modules: ['./count.mjs'],
    inputs: { x: 'tensor', word: 'string' },
    models: { m: './affine.onnx' },
    steps: { run: modelStep('x'), count: { use: 'count', in: { word: 'word' } } },
    outputs: { y: 'run.y', process: 'count.process' },
  },
  'env/colours.json': {
    inputs: { image: 'image' },
    models: { m: './means.onnx' },
    steps: {
      t: { use: 'image.toTensor', with: { size: [4, 4] }, in: { image: 'image' } },
      run: modelStep('t.tensor'),
      top: { use: 'tensor.topK', with: { labels: ['red', 'green', 'blue'] }, in: { tensor: 'run.means' } },
    },
    outputs: { labels: 'top.labels' },
  },
};

const counter = (log) => `import { appendFileSync } from 'node:fs';
  import { serveSteps } from 'inferloom/worker';
  serveSteps([{
    name: 'count',
    inputs: { word: 'string' },
    outputs: { process: 'number' },
    load: () => appendFileSync(${JSON.stringify(log)}, process.pid + ' '),
    run: ({ word }) => word === 'die' ? process.kill(process.pid, 'SIGKILL') : { process: process.pid },
  }]);`;

test('the stages, on two executors that get Node and the models from an archive', {
  timeout: 900_000,
}, async (context) => {
  needs(context, 'slow', 'python', 'jdk');
  const { folder, write } = workspace(FILES);
  context.onTestFinished(() => rmSync(folder, { recursive: true }));
  write('env/count.mjs', counter(join(folder, 'loads')));
  const env = {
    // npm's own settings would point the install at this repository.
    ...Object.fromEntries(
      Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/i.test(name)),
    ),
  };
  const run = (command, ...args) =>
    promisify(execFile)(command, args, { cwd: folder, env, maxBuffer: 2 ** 26, signal: context.signal });

  const [{ filename }] = JSON.parse((await run('npm', 'pack', '--json', '--ignore-scripts', ROOT)).stdout);
  await run('npm', 'install', '--prefix', 'env', '--no-audit', '--no-fund', '--prefer-offline', `./${filename}`);
  copyFileSync(process.execPath, join(folder, 'env/node'));
  await run('tar', '-I', 'gzip -1', '-cf', 'env.tar.gz', '-C', 'env', '.');
  await run(PYTHON, '-m', 'pip', 'install', '--no-deps', '--target', '.', 'env/node_modules/inferloom/spark');
  rmSync(join(folder, 'env'), { recursive: true });
  // On the driver's path alone, which shows that the executors need no copy.
  await run('mkdir', 'driver');
  await run('mv', 'inferloom_spark', 'driver');
  for (const file of ['cluster.py', 'session.py', 'shared.py', 'training.py'])
    copyFileSync(join(import.meta.dirname, file), join(folder, 'driver', file));
  for (const file of ['dense.zip', 'dense.json']) copyFileSync(join(KEPT, file), join(folder, file));

  const jvm = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote';
  const settings = ['task.maxFailures=2', `executor.extraJavaOptions=${jvm}`, `driver.extraJavaOptions=${jvm}`];
  const submit = sparkSubmit(folder, 1024, settings);
  Object.assign(env, submit.env);
  const flags = [...submit.flags, '--archives', 'env.tar.gz#env'];
  const { stdout } = await run(submit.command, ...flags, 'driver/cluster.py').catch((failed) => failed);
  expect(stdout).toMatch(/Ran 14 tests.*\n\nOK\n/);
});
