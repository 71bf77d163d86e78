// Everything that make.py makes, against what TensorFlow gives for it.
import { execFile } from 'node:child_process';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { engineFor, TARGETS } from '../../../packages/compiler/test/support';
import { needs, ROOT, TENSORFLOW_PYTHON } from '../../support/paths';
import { engines, expectOutputs, runOnce } from '../openvino/run';
import { readCase, translate } from './cases';

/** Deep networks with random weights magnify rounding. */
const DEEP = /^(mobilenet|efficientnet)/;
const CONVOLUTIONAL = /cnn$|^tf1-(frozen|saved|resources)|^(mobilenet|efficientnet)/;

test('networks and operators give what TensorFlow gives, on every engine', { timeout: 600_000 }, async (context) => {
  needs(context, 'tensorflow', 'slow');
  const folder = await mkdtemp(join(tmpdir(), 'inferloom-tensorflow-'));
  context.onTestFinished(() => rm(folder, { recursive: true }));
  await promisify(execFile)(TENSORFLOW_PYTHON, [join(ROOT, 'test/oracles/tensorflow/make.py'), folder]);
  const [names, general] = [await readdir(folder), await engines()];
  expect(names.length).toBeGreaterThanOrEqual(39);

  for (const name of names) {
    const { model, runs } = readCase(join(folder, name));
    const runnable = await translate(model);
    const all = { ...general, ...(CONVOLUTIONAL.test(name) && { compiler: engineFor(TARGETS.relaxed) }) };
    for (const [label, engine] of Object.entries(all)) {
      for (const { inputs, outputs } of runs)
        expectOutputs(
          await runOnce(engine, runnable, inputs),
          outputs,
          DEEP.test(name) ? 1e-3 : 2e-5,
          `${name} on ${label}`,
        );
    }
  }
});
