// Sound configs of each dialect, with the files that they name.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import {
  adder,
  configOf,
  cropNode,
  cropPipeline,
  customNode,
  incNode,
  pipeline,
} from '../../../packages/compat/ovms/test/support';
import { faces } from '../../../packages/faces/src/preset';
import { ROOT } from '../../support/paths';
import { sample } from './fuzz';

const inBothForms = (config, others = {}) => [
  sample({ 'config.json': config, ...others }),
  sample({ 'config.yaml': stringify(config), ...others }),
];

export const native = () => [
  ...['apps/cli/test/groups.yaml', 'test/oracles/vision/ssd.yaml', 'test/oracles/steps/embed.yaml'].map((path) =>
    sample({ 'config.yaml': readFileSync(join(ROOT, path)) }),
  ),
  ...inBothForms(faces({ detector: './detector.onnx', embedder: './embedder.onnx', track: true })),
];

export function ovms() {
  const params = { original_image_layout: 'NCHW', target_image_layout: 'NHWC', scale: '10' };
  const small = customNode('small', 'transform', params, { image: 'crop/images' }, ['image']);
  const nodes = [small, incNode('inc', 'crop/images'), cropNode('crop')];
  const both = pipeline('both', ['image', 'detection'], nodes, { out: 'inc/output', small: 'small/image' });
  const settings = { shape: { input: '(1:4,4,5,3)' }, layout: 'NHWC:NCHW', nireq: 2 };
  const configs = [
    configOf({ inc: { batch_size: 1, model_version_policy: { latest: { num_versions: 1 } } } }, [cropPipeline()]),
    configOf({ inc: { model_version_policy: { specific: { versions: [1] } } } }, [both]),
    configOf({ inc: settings }),
  ];
  const model = { 'inc/1/model.onnx': adder('input', 'output', [1, 3, 4, 5]) };
  return configs.map((config) => sample({ 'config.json': config, ...model }));
}

export function konduit() {
  const image = {
    type: 'IMAGE',
    dimensions_configs: { a: [2, 2, 3] },
    image_transform_processes: { a: { transformList: [{ FlipImageTransform: { flipMode: 1 } }] } },
  };
  const python = { python_code: 'b = a', python_inputs: { a: 'INT' }, python_outputs: { b: 'INT' } };
  const process = {
    initialSchema: { Schema: { columns: [{ Integer: { name: 'n' } }] } },
    actionList: [{ transform: { IntegerToOneHotTransform: { columnName: 'n', minValue: 0, maxValue: 2 } } }],
  };
  const switchFn = { '@type': 'STRING_SWITCH', numOutputs: 1, fieldName: 'f', map: { a: 0 } };
  const graph = {
    s: { '@type': 'SWITCH', '@input': 'input', switchFn },
    o: { '@type': 'SWITCH_OUTPUT', '@input': 's', outputNum: 0 },
    p: { '@type': 'PYTHON', '@input': 'o', pythonConfig: { ...python, ioInputs: { c: { type: 'DOUBLE' } } } },
    a: { '@type': 'ANY', '@input': ['p'] },
  };
  const first = (...steps) => ({ serving: { http_port: 1337, output_data_format: 'NUMPY' }, steps });
  const toArray = {
    '@type': 'IMAGE_TO_NDARRAY',
    keys: ['a'],
    config: { height: 4, width: 4, normalization: { type: 'NONE' } },
  };
  const configs = [
    first(image, { type: 'ONNX', path: 'model', input_names: ['a'], output_names: ['b'] }),
    first({ type: 'PYTHON', python_configs: { default: python } }),
    first({ type: 'PMML', path: 'model', input_schemas: { default: ['Long'] } }),
    first({ type: 'TRANSFORM', transform_processes: { default: process } }),
    { pipeline: { steps: [toArray, { '@type': 'ONNX', modelUri: 'model', inputNames: ['a'] }] } },
    { pipeline: { outputStep: 'a', steps: graph } },
  ];
  return configs.flatMap((config) => inBothForms(config, { model: 'never read' }));
}
