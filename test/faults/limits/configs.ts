import { adder, configOf, modelNode, pipeline } from '../../../packages/compat/ovms/test/support';
import { type Limit, nested, times } from './limit';

const code = 'invalid-config';
const BARE = { inputs: { x: 'tensor' }, steps: {}, outputs: { y: 'x' } };
const BARE_YAML = 'inputs: { x: tensor }\nsteps: {}\noutputs: { y: x }\n';

const config = (given, others = {}): [string, unknown] => [
  'config',
  { 'config.yaml': typeof given === 'string' ? given : JSON.stringify(given), ...others },
];
const softmax = (from, more = {}) => ({ use: 'tensor.softmax', in: { tensor: from }, ...more });
const chain = (length, link) => Object.fromEntries(times(length, (i) => [`s${i}`, link(i > 0 && `s${i - 1}`)]));
const withLabels = (anchors, labels) =>
  `${BARE_YAML}models: { m: { source: m, labels: [${[...anchors, ...labels]}] } }`;

function transforming(process) {
  const steps = { done: { use: 'table.transform', with: { process }, in: { rows: 'rows' } } };
  return { inputs: { rows: 'json' }, steps, outputs: { rows: 'done.rows' } };
}
const processOf = (...actionList) => ({
  initialSchema: { Schema: { columns: [{ Integer: { name: 'n' } }] } },
  actionList,
});

export const CONFIGS: Limit[] = [
  {
    ...{ what: "a config's bytes", most: 1e6, code, words: 'limit of 1 MB' },
    call: (bytes) => config(`${BARE_YAML}#`.padEnd(bytes)),
  },
  {
    ...{ what: 'a config that is one long map', most: 70_000, past: 100_000, code, words: 'limit of 1 MB', mb: 700 },
    call: (keys) => config(`${BARE_YAML}models:\n${times(keys, (i) => `  m${i}: m\n`).join('')}`),
  },
  {
    ...{ what: 'steps', most: 500, code, words: 'more than 500 steps' },
    call: (steps) => config({ ...BARE, steps: chain(steps, (last) => softmax(last ? `${last}.tensor` : 'x')) }),
  },
  {
    ...{ what: "an OVMS pipeline's nodes", most: 490, past: 501, code, words: 'more than 500 nodes', mb: 500 },
    call(length) {
      const nodes = times(length, (i) => modelNode(`n${i}`, 'add', { x: i ? `n${i - 1}/y` : 'request/x' }, ['y']));
      const chained = pipeline('chain', ['x'], nodes, { y: `n${length - 1}/y` });
      return config(configOf({ add: {} }, [chained]), { 'add/1/model.onnx': adder('x', 'y', [1]) });
    },
  },
  {
    ...{ what: "a Konduit graph's steps", most: 200, code, words: 'over 200 steps', mb: 500 },
    call(length) {
      const steps = chain(length, (last) => ({ '@type': 'LOGGING', '@input': last || 'input' }));
      return config({ pipeline: { outputStep: `s${length - 1}`, steps } });
    },
  },
  {
    ...{ what: 'nesting', most: 64, code, words: 'nested more than 64' },
    call: (depth) => config({ ...BARE, inputs: { x: 'tensor', deep: nested(depth - 1, (a) => ({ a }), 'number') } }),
  },
  {
    ...{ what: 'brackets alone', past: 100_000, code, words: 'nested', mb: 700 },
    call: (depth) => config('['.repeat(depth) + ']'.repeat(depth)),
  },
  {
    ...{ what: 'values', most: 499_900, past: 500_001, code, words: 'more than 500000 values', mb: 700 },
    call(count) {
      const labels = Array(Math.ceil(count / 10)).fill('a');
      const others = times(9, (i) => `  m${i}: { source: m, labels: *all }\n`).join('');
      return config(`${BARE_YAML}models:\n  m: { source: m, labels: &all [${labels}] }\n${others}`);
    },
  },
  {
    ...{ what: 'aliases', most: 1000, code, words: 'more than 1000 aliases', mb: 500 },
    call: (count) =>
      config(
        withLabels(
          times(20, (i) => `&a${i} a`),
          times(count, (i) => `*a${i % 20}`),
        ),
      ),
  },
  {
    ...{ what: 'uses of an anchor', most: 99, past: 101, code, words: 'alias' },
    call: (count) => config(withLabels(['&a a'], Array(count).fill('*a'))),
  },
  {
    ...{ what: 'aliases that multiply', past: 12, code, words: 'alias' },
    call: (depth) =>
      config(`a0: &a0 x\n${times(depth, (i) => `a${i + 1}: &a${i + 1} [${Array(9).fill(`*a${i}`)}]\n`).join('')}`),
  },
  {
    ...{ what: "a TransformProcess's columns", most: 10_000, code, words: 'over 10000 columns' },
    call(count) {
      const oneHot = { IntegerToOneHotTransform: { columnName: 'n', minValue: 1, maxValue: count } };
      return config(transforming(processOf({ transform: oneHot })));
    },
  },
  {
    ...{ what: "a TransformProcess's text", most: 4e6, code: 'invalid-model', words: 'limit of 4 MB', mb: 600 },
    call(length) {
      const given = { ...transforming(undefined), models: { saved: 'saved.json' } };
      given.steps.done.with = { file: 'saved' };
      return ['run', given, { rows: [[1]] }, { files: { 'saved.json': JSON.stringify(processOf()).padEnd(length) } }];
    },
  },
  {
    ...{ what: "a Python step's processes", most: 64, code, words: '64' },
    call(processes) {
      const step = { use: 'python.run', with: { code: 'y = 1', outputs: { y: 'number' }, processes } };
      return config({ ...BARE, steps: { step } });
    },
  },
  {
    ...{ what: 'threads', most: 256, code: 'invalid-options', words: '256', mb: 500 },
    call: (threads) => ['run', BARE, { x: [1] }, { options: { threads } }],
  },
];
