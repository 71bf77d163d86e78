import { execFile } from 'node:child_process';
import { copyFileSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { workspace } from '../../../packages/tables/test/command';
import { dl4jClassPath, needs, PYTHON, ROOT } from '../../support/paths';
import { tinyModels } from '../../support/tiny-models';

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

test('the stage, on two executors that get Node and the models from an archive', {
  timeout: 900_000,
}, async (context) => {
  needs(context, 'slow', 'python', 'java');
  const { folder, write } = workspace(FILES);
  context.onTestFinished(() => rmSync(folder, { recursive: true }));
  write('env/count.mjs', counter(join(folder, 'loads')));
  const env = {
    // npm's own settings would point the install at this repository.
    ...Object.fromEntries(
      Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/i.test(name)),
    ),
    PYSPARK_PYTHON: PYTHON,
    SPARK_LOCAL_IP: '127.0.0.1',
    SPARK_LOCAL_HOSTNAME: 'localhost',
    SPARK_SCALA_VERSION: '2.12',
    DL4J_CLASS_PATH: readFileSync(dl4jClassPath('current'), 'utf8').trim(),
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
  await run(
    'cp',
    join(ROOT, 'test/oracles/spark/cluster.py'),
    join(ROOT, 'spark/examples/dl4j.py'),
    join(ROOT, 'spark/examples/Fit.java'),
    'driver',
  );

  // A local cluster works in Spark's home, so it gets one of its own.
  const home = (await run(PYTHON, '-c', 'import pyspark; print(pyspark.__path__[0])')).stdout.trim();
  await run('cp', '-as', home, 'spark');
  Object.assign(env, { SPARK_HOME: join(folder, 'spark'), PATH: `${dirname(PYTHON)}:${process.env.PATH}` });
  const jvm = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote';
  const settings = [
    'ui.enabled=false',
    'task.maxFailures=1',
    'sql.shuffle.partitions=2',
    `executor.extraJavaOptions=${jvm}`,
    `driver.extraJavaOptions=${jvm}`,
  ];
  const flags = [
    '--master',
    'local-cluster[2,1,1024]',
    '--archives',
    'env.tar.gz#env',
    ...settings.flatMap((each) => ['--conf', `spark.${each}`]),
  ];
  const { stdout } = await run('spark/bin/spark-submit', ...flags, 'driver/cluster.py').catch((failed) => failed);
  expect(stdout).toMatch(/Ran 7 tests.*\n\nOK\n/);
});
