// Each of Konduit's sample configs runs, or the guide says what it lacks.
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, it } from 'vitest';
import { needs, ROOT } from '../../../../test/support/paths';
import { readNpy } from '../../../formats/src/arrays/npy';
import { checkServing } from '../src/cli/open';
import { KONDUIT, workplace } from './steps-support';

const [bare, supplied] = [workplace(), workplace()];
const sample = (path) => join(KONDUIT, path);
const array = (path) => readNpy(readFileSync(sample(path)));

/** The guide's table, as the files that each config lacks. */
function readGuide() {
  const guide = readFileSync(join(ROOT, 'docs/guides/konduit.md'), 'utf8');
  const rows = guide
    .split("## Konduit's samples")[1]
    .split('\n## ')[0]
    .match(/^\| `.*/gm);
  const codesIn = (cell) => [...cell.matchAll(/`(.*?)`/g)].map(([, code]) => code);
  return rows.flatMap((row) => {
    const [, configs, files, outcome] = row.split('|');
    return codesIn(configs).map((config) => ({ config, files: codesIn(files), outcome: outcome.trim() }));
  });
}

/** What the guide says to add, by the paths that the configs give. */
const SUPPLIED = {
  'simple.py': () => 'second = first + 2\n',
  'init_script.py': () => 'import math\n',
  'run_script.py': () => 'c = a + b\n',
  'bert-large-uncased-vocab.txt': () => readFileSync(sample('serving/text/bert-base-uncased-vocab.txt')),
  'resources/keras/embedding_lstm_tensorflow_2.h5': () =>
    readFileSync(sample('serving/models/embedding_lstm_tensorflow_2.h5')),
  '../data/mnist_2.0.0.pb': () => readFileSync(sample('serving/tf/mnist_2.0.0.pb')),
  '../data/mnist/mnist_2.0.0.pb': () => readFileSync(sample('serving/tf/mnist_2.0.0.pb')),
};

const sequence = () => array('examples/data/keras/input.npy');
const INPUTS = {
  first: () => [33],
  a: () => 1,
  b: () => 2,
  sentence: () => 'Hello world',
  image: () => sample('examples/quickstart/2-pytorch-onnx-mnist/test-image.jpg'),
  image_array: () => array('examples/data/multilayernetwork/image_array.npy'),
  input_layer: () => array('serving/tf/input_layer.npy'),
  input: (config) => (config.includes('iris') ? [[5.1, 3.5, 1.4, 0.2]] : sequence()),
  default: sequence,
};

/** The values are in samples.test.ts. */
async function expectToRun({ open, translate, folder }, config) {
  const pipeline = await open(sample(config), join(folder, 'work'));
  const names = Object.keys((await translate(sample(config))).config.inputs);
  const outputs = Object.values(
    await pipeline.run(Object.fromEntries(names.map((name) => [name, INPUTS[name](config)]))),
  );
  const numbers = outputs.flatMap((value) => (typeof value === 'string' ? [] : value.data ? [...value.data] : value));
  expect(numbers.length > 0 && numbers.every(Number.isFinite), config).toBe(true);
}

it('every sample runs, or lacks what the guide says', { timeout: 300_000 }, async (context) => {
  needs(context, 'data', 'python', 'slow');
  bare.write('work/empty', '');
  for (const [path, read] of Object.entries(SUPPLIED)) supplied.write(join('work', path), read());
  const listed = readGuide();
  const configs = globSync('**/*.{yaml,json}', { cwd: KONDUIT, ignore: '**/input.json' }).sort();
  expect(listed.filter(({ config }) => !configs.some((path) => basename(path) === config))).toEqual([]);
  for (const config of configs) {
    const { files, outcome } = listed.find((row) => row.config === basename(config)) ?? {};
    const translation = await bare.translate(sample(config));
    if (outcome?.includes('MQTT')) expect(() => checkServing(translation)).toThrow('MQTT');
    else checkServing(translation);
    if (!files) {
      await expectToRun(bare, config);
      continue;
    }
    const missing = translation.notices.flatMap(
      ({ message }) => /There is nothing at (\S+) or/.exec(message)?.[1] ?? [],
    );
    expect(missing.map((path) => basename(path)).sort(), config).toEqual(files.toSorted());
    if (outcome.startsWith('Runs')) await expectToRun(supplied, config);
    else
      await expect(supplied.open(sample(config), join(supplied.folder, 'work')), config).rejects.toThrow(
        'There is nothing at',
      );
  }
});
