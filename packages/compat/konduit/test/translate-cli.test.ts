import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { beforeEach, expect, it } from 'vitest';
import { CLI, needs } from '../../../../test/support/paths';
import { echo, second, workplace } from './steps-support';

const { folder, write } = workplace();
const inferloom = (...args) =>
  new Promise((resolve) =>
    execFile(process.execPath, [CLI, ...args], { cwd: folder }, (error, stdout, stderr) =>
      resolve({ status: error ? error.code : 0, stdout, stderr }),
    ),
  );

const classifier = (modelUri) =>
  second(
    { '@type': 'ONNX', modelUri, outputNames: ['x_out'] },
    { '@type': 'CLASSIFIER_OUTPUT', labels: ['a', 'b', 'c'] },
  );
const model = echo({ x: ['float32', 'n', 3] });
write('input.json', { input: [1, 3, 2] });

beforeEach((context) => needs(context, 'slow'));

it('check loads no model, tells of a missing one, and exits 1 on a fault', async () => {
  expect(await inferloom('check', write('absent.json', classifier('absent.onnx')))).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('outputs: x_out, prob, index, label'),
    stderr: expect.stringMatching(/^notice: absent.json:\d+:\d+: pipeline.steps.0.modelUri: There is nothing at/),
  });
  expect(
    await inferloom('check', write('faulty.yaml', 'serving:\n  http_prot: 1\nsteps: [{ type: ONXN }]')),
  ).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/faulty.yaml:2:3.*"http_port"[\s\S]*faulty.yaml:3:11.*"ONNX"/),
  });
});

it('convert prints a native config that runs from anywhere', async () => {
  write('one/model.onnx', model);
  const { stdout } = await inferloom('convert', write('one/config.json', classifier('model.onnx')));
  const pipeline = await createPipeline(write('elsewhere/native.yaml', stdout));
  expect(await pipeline.run({ input: [1, 3, 2] }).finally(() => pipeline.dispose())).toMatchObject({
    label: 'b',
    index: 1,
  });
});

it('run takes the file, and so does pull, whose mirror then stands in for the model', async () => {
  write('pulled.onnx', model);
  const config = write('two/config.json', classifier('pulled.onnx'));
  const labelOf = async (...flags) =>
    JSON.parse((await inferloom('run', config, 'input.json', '--json', ...flags)).stdout).outputs.label;
  expect(await labelOf()).toBe('b');
  expect((await inferloom('pull', config, 'mirror')).status).toBe(0);
  rmSync(join(folder, 'pulled.onnx'));
  expect(await labelOf('--mirror', 'mirror')).toBe('b');
});
