import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { describe, expect, it } from 'vitest';
import { needs } from '../../../../test/support/paths';
import { plan } from '../../../core/src/index';
import { builtInPacks } from '../../../packs/src';
import { allStepsOf } from '../../../runtime/src/service/steps';
import { konduitPack } from '../src';
import { echo, first, KONDUIT, second, workplace } from './steps-support';

const { folder, write, translate, open } = workplace();
write('row.onnx', echo({ x: ['float32', 'n', 3] }));

const faultsOf = async (text) => {
  const { problems } = await translate(write('faulty.yaml', text)).then(expect.unreachable, (error) => error);
  return problems.map(({ where, reason, remedy }) => `${where.line}: ${reason} ${remedy}`);
};

describe('the dialects', () => {
  const types = { 'Iterator_Get:0': 'INT32' };
  const snake = { type: 'TENSORFLOW', output_names: ['loss/Soft_max'], input_data_types: types };
  const camel = { outputNames: ['loss/Soft_max'], inputNames: null };
  const modelConfig = {
    '@type': 'TensorFlowConfig',
    modelConfigType: { '@type': 'ModelConfigType', modelType: 'TENSORFLOW', modelLoadingPath: 'row.onnx' },
    tensorDataTypesConfig: { inputDataTypes: types },
  };
  const servingConfig = { '@type': 'ServingConfig', httpPort: 1337, outputDataFormat: 'numpy' };
  const serving = { http_port: 1337, output_data_format: 'NUMPY' };

  it.each([
    { serving, steps: { tensorflow: { ...snake, model_loading_path: 'row.onnx' } } },
    { serving, steps: [{ ...snake, path: 'row.onnx' }] },
    { '@type': 'InferenceConfiguration', servingConfig, steps: [{ '@type': 'ModelStep', ...camel, modelConfig }] },
    { servingConfig, steps: [{ type: 'TensorFlowStep', ...camel, path: 'row.onnx', inputDataTypes: types }] },
  ])("of the first generation give one config, and keep users' names: %#", async (config) => {
    const translation = await translate(config);
    const [inputNames, outputNames] = [['Iterator_Get:0'], ['loss/Soft_max']];
    expect(translation).toMatchObject({ generation: 1, port: 1337, outputFormat: 'NUMPY', inputNames, outputNames });
    expect(translation.notices).toEqual([]);
    expect(translation.config.inputs).toEqual({ 'Iterator_Get:0': 'tensor' });
    expect(translation.config.models).toEqual({
      model: { source: join(folder, 'row.onnx'), graph: { feeds: inputNames, fetches: outputNames } },
    });
    expect(translation.running).toMatchObject({
      servingConfig: { outputDataFormat: 'NUMPY' },
      steps: [{ type: 'TENSORFLOW', inputNames, outputNames }],
    });
  });

  it("run a map's steps in the file's order, even with numbers as labels", async () => {
    const { running } = await translate(
      write('order.yaml', 'serving:\nsteps:\n  2: { type: IMAGE_LOADING }\n  1: { type: ONNX, path: row.onnx }'),
    );
    expect(running.steps.map(({ type }) => type)).toEqual(['IMAGE', 'ONNX']);
  });

  it('take numbers and flags as Java reads them', async () => {
    const text = 'serving: { http_port: "80", log_timings: yes, listen_host: "1" }\nsteps: [{ type: image }]';
    expect(await translate(write('quoted.yaml', text))).toMatchObject({
      port: 80,
      running: { servingConfig: { logTimings: true } },
      host: '1',
    });
  });

  it('are not mistaken for a native config, nor that for one', () => {
    const is = konduitPack({}).dialect.recognises;
    expect(
      [first(), second(), { steps: [{ '@type': 'LOGGING' }] }, { steps: { a: { type: 'ONNX' } } }].map(is),
    ).not.toContain(false);
    expect([{}, null, 'text', { steps: { a: { use: 'x' } } }, { inputs: {}, pipeline: 'x' }].map(is)).not.toContain(
      true,
    );
  });

  it("take a SavedModel's settings", async () => {
    const saved_model_config = {
      saved_model_path: '.',
      model_tag: 'serve',
      signature_key: 'predict',
      saved_model_input_order: ['b', 'a'],
      save_model_output_order: ['y'],
    };
    const { config } = await translate(first({ type: 'TENSORFLOW', saved_model_config }));
    expect(config.models.model.graph).toEqual({
      tags: ['serve'],
      signature: 'predict',
      feeds: ['b', 'a'],
      fetches: ['y'],
    });
    expect(config.inputs).toEqual({ b: 'tensor', a: 'tensor' });
  });
});

describe('faults', () => {
  it('K1: an empty file says what is missing', async () => {
    expect(await faultsOf('{}')).toEqual([expect.stringContaining('Add "steps" or "pipeline"')]);
  });

  it('of the first generation are all told, with their lines', async () => {
    const text = `serving:
  http_prot: 80
  output_data_format: NUMPI
steps:
  - type: TENSORFLO
  - type: ONNX
    pth: row.onnx
  - type: KERAS
  - type: PYTHON
    python_configs:
      default:
        python_inputs: { a: ARRAY }
  - type: IMAGE
    dimensions_configs: { default: [28, 28] }
    image_transform_processes:
      default: { transformList: [{ FilterImageTransform: {} }] }`;
    expect(await faultsOf(text)).toEqual(
      [
        '2: Unknown key "http_prot". Did you mean "http_port"?',
        '3: This is "NUMPI". Did you mean "NUMPY"?',
        '5: There is no step type "TENSORFLO". Did you mean "TENSORFLOW"? The types are "ARRAY_CONCAT", "CUSTOM"',
        '7: Unknown key "pth". Did you mean "path"?',
        '8: This is missing.',
        '11: This Python step has no code. Add "python_code" or "python_code_path".',
        '12: This is "ARRAY". Did you mean "NDARRAY"?',
        '14: These are not the dimensions of a picture.',
        '16: The image transform "FilterImageTransform" is not supported: it runs FFmpeg',
      ].map((start) => expect.stringContaining(start)),
    );
  });

  it('of the second generation are all told, with their lines', async () => {
    const text = `pipeline:
  outputStep: all
  steps:
    net: { '@type': ONNX, '@input': input, modelUri: row.onnx, outputNames: [scores] }
    best: { '@type': CLASSIFIER_OUTPUT, '@input': net, inputName: score }
    draw: { '@type': SHOW_IMAGE, '@input': nett }
    loop: { '@type': LOGGING, '@input': all }
    half: { '@type': SWITCH_OUTPUT, '@input': net, outputNum: 0 }
    all: { '@type': MERGE, '@input': [best, draw, loop, half] }`;
    expect(await faultsOf(text)).toEqual(
      [
        '5: No earlier step gives "score"',
        '6: The step type "SHOW_IMAGE" is not supported: it opens a window',
        '6: There is no step "nett". Did you mean "net"?',
        '7: There is a cycle: all → loop → all.',
        '8: This is not a SWITCH.',
      ].map((start) => expect.stringContaining(start)),
    );
  });

  it('do not include a key that is near no other, which is a notice', async () => {
    const { notices } = await translate(
      write('extra.yaml', 'pipeline:\n  steps:\n    - "@type": LOGGING\n      colour: red'),
    );
    expect(notices).toMatchObject([{ where: { line: 4 }, message: expect.stringContaining('Unknown key "colour"') }]);
  });
});

it('tries a path in the working folder, and then beside the config', async () => {
  const config = (path) => write('project/config.json', first({ type: 'ONNX', path }));
  write('project/row.onnx', 'not this one');
  write('project/beside.onnx', echo({ x: ['float32', 'n', 3] }));
  for (const path of ['row.onnx', 'beside.onnx'])
    expect((await (await open(config(path))).run({ default: [1, 2, 3] })).default.shape).toEqual([1, 3]);
  await expect(open(config('gone.onnx'))).rejects.toThrow(
    `There is nothing at ${join(folder, 'gone.onnx')} or ${join(folder, 'project/gone.onnx')}.`,
  );
});

const sampleConfigs = () =>
  globSync('**/*.{yaml,json}', { cwd: KONDUIT, absolute: true, ignore: '**/input.json' }).sort();

it("every one of Konduit's samples is valid, with no unknown key", async (context) => {
  needs(context, 'data');
  const steps = await allStepsOf(builtInPacks());
  expect(sampleConfigs()).toHaveLength(44);
  for (const file of sampleConfigs()) {
    for (const served of [false, true]) {
      const { document, notices } = await translate(file, { draft: true, served });
      plan(document, steps);
      expect(notices.filter(({ message }) => !/There is nothing at|numbers for installs/.test(message))).toEqual([]);
    }
  }
});
