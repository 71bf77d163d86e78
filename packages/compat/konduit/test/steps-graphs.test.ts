// Models whose ports go by the names of nodes, against the outputs that their own tools recorded.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { largestDifference } from '../../../../test/oracles/vision/tools';
import { ROOT } from '../../../../test/support/paths';
import { first, second, workplace } from './steps-support';

const { open } = workplace();
const recorded = (path) => join(ROOT, 'test/oracles/tensorflow/recorded', path);
const caseOf = (name) => JSON.parse(readFileSync(recorded(`${name}/case.json`), 'utf8')).runs[0];

async function expectRecorded(config, inputs, outputs) {
  const results = await (await open(config)).run(inputs);
  expect(Object.keys(results)).toEqual(Object.keys(outputs));
  for (const [name, { shape, data }] of Object.entries(outputs)) {
    expect(results[name].shape).toEqual(shape);
    expect(largestDifference(Array.from(results[name].data, Number), data)).toBeLessThan(1e-5);
  }
}

it('a frozen graph is fed and fetched at the nodes that a step names, in both generations', async () => {
  const { inputs, outputs } = caseOf('tf1-bert');
  const [path, inputNames, outputNames] = [recorded('tf1-bert/frozen.pb'), Object.keys(inputs), Object.keys(outputs)];
  const input_data_types = Object.fromEntries(inputNames.toReversed().map((name) => [name, 'INT32']));
  await expectRecorded(first({ type: 'TENSORFLOW', path, input_data_types, outputNames }), inputs, outputs);
  await expectRecorded(second({ '@type': 'TENSORFLOW', modelUri: path, inputNames, outputNames }), inputs, outputs);
});

it("a SavedModel's signature runs, in the orders that the step gives", async () => {
  const { inputs, outputs } = caseOf('signatures');
  const saved_model_config = {
    saved_model_path: recorded('signatures'),
    model_tag: 'serve',
    signature_key: 'look_up',
    saved_model_input_order: ['ids', 'doubled'],
    save_model_output_order: ['rows', 'count'],
  };
  await expectRecorded(first({ type: 'TENSORFLOW', saved_model_config }), inputs, { rows: outputs.rows, ...outputs });
});

it('a SAMEDIFF step takes a SameDiff file, or a frozen graph', async () => {
  const kept = (name) => join(ROOT, 'test/oracles/dl4j/kept', name);
  const { inputs, outputs } = JSON.parse(readFileSync(kept('classifier.json'), 'utf8'));
  await expectRecorded(
    first({ type: 'SAMEDIFF', path: kept('classifier.fb') }),
    { default: inputs[0] },
    { default: outputs[0] },
  );
  const frozen = caseOf('frozen-while');
  const step = { '@type': 'SAMEDIFF', modelUri: recorded('frozen-while/frozen.pb'), outputNames: ['Identity'] };
  await expectRecorded(second(step), { input: frozen.inputs.x }, frozen.outputs);
});
