// Every model of cases.py, from Keras 2 and 3 and in both formats, against what Keras gives for it.
import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual, promisify } from 'node:util';
import { expect, test } from 'vitest';
import { engineFor, TARGETS } from '../../../packages/compiler/test/support';
import { DATA, lacking, needs, ROOT, TENSORFLOW_PYTHON } from '../../support/paths';
import { engines, readRunnable } from '../openvino/run';
import { expectAsKeras } from './compare';
import { recordedIn } from './recorded';

/** Written by Keras 1.2 to 2.3. */
const OLD_FILES = [
  'examples/quickstart/3-keras-mnist/keras.h5',
  'serving/models/batch_to_conv2d_tensorflow_2.h5',
  'serving/models/bidirectional_lstm_tensorflow_1.h5',
  'serving/models/conv1d_k2_s1_d1_cf_same_model.h5',
  'serving/models/embedding_lstm_tensorflow_2.h5',
  'serving/models/lstm_functional_tf_keras_2.h5',
].map((path) => join(DATA, 'konduit', path));

/** Deep networks with random weights magnify rounding. */
const APPLICATION = /^(MobileNet|EfficientNet)/;

test('models give what Keras gives, on every engine', { timeout: 900_000 }, async (context) => {
  needs(context, 'tensorflow', 'slow');
  const folder = await mkdtemp(join(tmpdir(), 'inferloom-keras-'));
  context.onTestFinished(() => rm(folder, { recursive: true }));
  const old = lacking('data') ? [] : OLD_FILES;
  await promisify(execFile)(TENSORFLOW_PYTHON, [join(ROOT, 'test/oracles/keras/oracle.py'), folder, ...old]);
  const [cases, general] = [recordedIn(folder), Object.values(await engines())];
  expect(cases.filter(({ error }) => error)).toEqual([]);
  expect(cases.length).toBeGreaterThanOrEqual(66);

  let last = {};
  for (const recorded of cases) {
    const runnable = await readRunnable(recorded.path);
    // A model's two files that give the very same graph need one run.
    const checked = { runnable, runs: recorded.runs };
    if (isDeepStrictEqual(checked, last)) continue;
    last = checked;
    const isApplication = APPLICATION.test(recorded.file);
    expect(runnable.batched, recorded.file).toBe(true);
    if (isApplication) expect(runnable.graph.nodes.filter(({ op }) => op === 'Transpose')).toHaveLength(1);
    for (const engine of isApplication ? [...general, engineFor(TARGETS.relaxed)] : general)
      await expectAsKeras(engine, runnable, recorded, isApplication ? 1e-3 : 1e-4);
  }
});
