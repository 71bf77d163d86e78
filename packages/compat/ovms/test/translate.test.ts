import { describe, expect, test } from 'vitest';
import { portsOf, translate } from './memory-host';
import { configOf, cropNode, cropPipeline, customNode, incNode, modelNode, pipeline } from './support';

const DUMMY = portsOf({ b: [1, 10] }, { a: [1, 10] });
const INC = portsOf({ input: [1, 3, 4, 5] }, { output: [1, 3, 4, 5] });
const FILES = { 'dummy/1/dummy.xml': DUMMY, 'inc/1/inc.xml': INC };
const MODELS = { dummy: {}, inc: {} };
const dummyNode = (name, from, more) => modelNode(name, 'dummy', { b: from }, ['a'], more);
const messagesOf = ({ notices }) => notices.map(({ message }) => message);

test('O9: an unknown key rejects the file, with its path, its line and a suggestion', async () => {
  await expect(translate(configOf({ dummy: { layuot: 'NC' } }), FILES)).rejects.toMatchObject({
    code: 'invalid-config',
    message: 'config.json:7:9: model_config_list.0.config.layuot: Unknown key "layuot". Did you mean "layout"?',
  });
});

describe('O5: a bad pipeline is unavailable with its cause, and the rest goes on', () => {
  const around = (...nodes) => pipeline('bad', ['b'], nodes, { out: `last/${nodes.at(-1).outputs[0].alias}` });
  const first = dummyNode('first', 'request/b');
  const split = dummyNode('first', 'request/b', { demultiply_count: 1 });
  const two = (wires, more) => modelNode('last', 'two', wires, ['sum'], more);
  test.for([
    [
      around(first, incNode('last', 'first/a')),
      'The node "last" takes "input" as float32 [1,3,4,5], but "a" of "first" is float32 [1,10].',
    ],
    [around(first, dummyNode('last', 'first/aa')), 'reads "aa" from "first", which has only "a".'],
    [
      around(dummyNode('last', 'request/b', { version: 9 })),
      'version 9 of the model "dummy", which is not served. The versions are 1;',
    ],
    [cropPipeline(cropNode('crop', {}, {})), 'add "demultiply_count": -1 to "crop"'],
    [around(first, dummyNode('last', 'frist/a')), 'there is no such node. Did you mean "first"?'],
    [around(dummyNode('first', 'last/a'), dummyNode('last', 'first/a')), 'There is a cycle: last ← first ← last.'],
    [around(first, dummyNode('last', 'request/b')), 'Nothing of the node "first" reaches the response.'],
    [around(first, first, dummyNode('last', 'first/a')), 'has a node "first" already'],
    [around(modelNode('last', 'dumy', {}, ['a'])), 'Did you mean "dummy"?'],
    [around(modelNode('last', 'dummy', {}, ['a'])), 'gives the model "dummy" no "b".'],
    [
      around(modelNode('last', 'dummy', { b: 'request/b' }, ['c'])),
      'the output "c", which the model "dummy" does not have. The outputs are "a".',
    ],
    [around(dummyNode('last', 'request/b', { demultiply_count: 3 })), 'does not split into 3 shards'],
    [
      around(first, dummyNode('last', 'first/a', { gather_from_node: 'first' })),
      "none of its inputs comes from that node's shards",
    ],
    [
      around(split, { ...split, name: 'other' }, two({ x: 'first/a', y: 'other/a' })),
      'the shards of both "first" and "other"',
    ],
    [
      around(
        split,
        modelNode('each', 'two', { x: 'first/a', y: 'first/a' }, ['sum']),
        { ...two({ x: 'each/sum', y: 'each/sum' }, { gather_from_node: 'first' }), name: 'all' },
        two({ x: 'first/a', y: 'all/sum' }),
      ),
      'needs a result that is gathered from those same shards',
    ],
    [
      around(first, incNode('inc', 'request/b'), two({ x: 'first/a', y: 'inc/output' })),
      'another node takes the input "b" as float32 [1,10]',
    ],
    [
      cropPipeline(cropNode('crop', { confidence_threshold: '7' })),
      'params.confidence_threshold: In the node "crop": This is 7.',
    ],
    [cropPipeline(cropNode('crop', { target_image_width: 'five' })), '"five" is not a number.'],
    [{ ...around(dummyNode('last', 'request/b')), name: 'inc' }, 'The name "inc" is taken.'],
  ])('%#', async ([bad, message]) => {
    const files = { ...FILES, 'two/1/two.onnx': portsOf({ x: undefined, y: undefined }, { sum: undefined }) };
    const config = configOf({ ...MODELS, two: {} }, [bad, { ...cropPipeline(), name: 'good' }]);
    const { servables, unavailable } = await translate(config, files);
    expect(servables.map(({ name }) => name)).toEqual(['dummy', 'inc', 'two', 'good']);
    expect(unavailable).toMatchObject([{ name: bad.name, kind: 'pipeline' }]);
    expect(unavailable[0].error.message).toMatch(/^config\.json:\d+:\d+: pipeline_config_list\.0/);
    expect(unavailable[0].error.message).toContain(message);
  });
});

test.for([
  [{ shape: '1,10' }, '"1,10" is not a shape.'],
  [{ shape: '(1,9:3)' }, 'is not a shape.'],
  [{ shape: { c: '(1,10)' } }, 'The model has no input "c".'],
  [{ layout: 'NHWC:NCDW' }, 'is not a layout.'],
  [{ layout: 'NHWC:NCHW' }, '"b" is float32 [1,10], which NCHW does not describe.'],
  [{ layout: { aa: 'NC' } }, 'The model has no tensor "aa".'],
  [{ batch_size: 'big' }, '"big" is not a size.'],
  [{ stateful: true }, 'Stateful models are not run.'],
  [{ base_path: 'gone' }, 'There is no folder gone.'],
  [{ base_path: 'dummy/1' }, `has no numbered subfolder. If it is a version's folder, name dummy.`],
  [{ shape: '(10)' }, 'config.shape: The input "b" has 2 dimensions, and this gives 1.'],
  [{ base_path: 's3://bucket/dummy' }, 'Cloud storage is not read.'],
  [{ model_version_policy: { specific: { versions: [4] } } }, 'dummy has no version 4. It has 1.'],
])('a model with %j takes down only itself and its pipelines', async ([settings, message]) => {
  const user = pipeline('user', ['b'], [dummyNode('node', 'request/b')], { a: 'node/a' });
  const { servables, unavailable } = await translate(configOf({ dummy: settings, inc: {} }, [user]), FILES);
  expect(servables.map(({ name }) => name)).toEqual(['inc']);
  expect(unavailable.map(({ name }) => name)).toEqual(['dummy', 'user']);
  for (const { error } of unavailable) expect(error.message).toContain(message);
});

test.for([
  [undefined, [10]],
  [{ latest: { num_versions: 2 } }, [3, 10]],
  [{ specific: { versions: [3, 1, 7] } }, [1, 3]],
  [{ all: {} }, [1, 3, 10]],
])('the version policy %j', async ([model_version_policy, versions]) => {
  const files = Object.fromEntries(['0', '1', '3', '10', 'old'].map((name) => [`m/${name}/M.XML`, DUMMY]));
  const others = { 'm/10/a.onnx': INC, 'm/10/._M.XML': INC };
  const { servables } = await translate(configOf({ m: { model_version_policy } }), { ...others, ...files });
  expect(servables.map(({ version, config }) => [version, Object.values(config.models)[0].source])).toEqual(
    versions.map((version) => [version, `m/${version}/M.XML`]),
  );
});

test('nodes may run two versions of one model', async () => {
  const nodes = [dummyNode('old', 'request/b', { version: 1 }), dummyNode('new', 'old/a')];
  const config = configOf({ dummy: { model_version_policy: { all: {} } } }, [
    pipeline('p', ['b'], nodes, { a: 'new/a' }),
  ]);
  const { servables } = await translate(config, { ...FILES, 'dummy/2/dummy.xml': DUMMY }, { only: 'p' });
  expect(servables.map(({ config }) => config.models)).toEqual([
    { dummy_v1: { source: 'dummy/1/dummy.xml' }, dummy: { source: 'dummy/2/dummy.xml' } },
  ]);
});

test.for([
  [{ shape: '(1, 8, 9, 3)', layout: 'NHWC:NCHW' }, { '*': [1, 3, 8, 9] }, [1, 8, 9, 3]],
  [{ shape: '(1,8,9,3)', layout: { pixels: 'NHWC:NCHW' } }, { input: [1, 3, 8, 9] }, [1, 8, 9, 3]],
  [{ shape: { pixels: '(-1,3,2:8,5)' }, batch_size: 7 }, { input: [null, 3, null, 5] }, [-1, 3, -1, 5]],
  [{ shape: 'auto' }, { input: [null, null, null, null] }, undefined],
  [{ batch_size: '4' }, { '*': [4] }, [4, 3, 4, 5]],
  [{ batch_size: '1:8' }, { '*': [null] }, [-1, 3, 4, 5]],
  [{ batch_size: 2, layout: 'NCHW:CNHW' }, { input: [1, 2] }, [2, 1, 4, 5]],
  [{ batch_size: 0, layout: 'N...C:NC...' }, undefined, [1, 4, 5, 3]],
])(
  "%j reshapes the model in its own layout and names, and clients see mapping_config.json's",
  async ([settings, shapes, shape]) => {
    const mapping = '\uFEFF{ "inputs": { "input": "pixels" }, "outputs": { "output": "result" } }';
    const { servables } = await translate(configOf({ inc: settings }), {
      ...FILES,
      'inc/1/mapping_config.json': mapping,
    });
    const [{ config, inputs, outputs }] = servables;
    expect(config.models.inc.shapes).toEqual(shapes);
    expect(inputs).toMatchObject([{ name: 'pixels', type: 'float32', ...(shape && { shape }) }]);
    expect([outputs[0].name, ...Object.keys(config.outputs)]).toEqual(['result', 'result']);
  },
);

test("a pipeline's metadata comes from its nodes, sorted by name", async () => {
  const config = configOf(MODELS, [{ ...cropPipeline(), demultiply_count: 3 }]);
  const [{ inputs, outputs }] = (await translate(config, FILES, { only: 'crop' })).servables;
  expect(inputs).toMatchObject([
    { name: 'detection', shape: [3, 1, 1, -1, 7] },
    { name: 'image', shape: [3, 1, 3, 20, 20], layout: 'N?CHW', keys: { tensor: 'image', images: 'image_images' } },
  ]);
  expect(outputs).toMatchObject([
    { name: 'coordinates', type: 'float32', shape: [3, -1, 1, 4] },
    { name: 'out', type: 'float32', shape: [3, -1, 1, 3, 4, 5] },
  ]);
});

test('each setting with no meaning gives one notice, however often its model is used', async () => {
  const inc = { nireq: 4, plugin_config: { NUM_STREAMS: 1 }, target_device: 'NPU', shape: '(1,3,4,5)', batch_size: 2 };
  const crop = cropNode('crop', {
    debug: 'true',
    max_output_bach: '5',
    convert_to_gray_scale: 'True',
    confidence_threshold: '0,5',
  });
  const add = customNode('add', 'add', { add_number: '2' }, { input_numbers: 'request/b' }, ['output_numbers']);
  const config = configOf({ inc }, [cropPipeline(crop), pipeline('add', ['b'], [add], { a: 'add/output_numbers' })]);
  const translation = await translate({ ...config, custom_loader_config_list: [{}] }, FILES);
  expect(translation.unavailable).toEqual([]);
  expect(translation.notices.map(({ where }) => where.key.split('.').at(-1))).toEqual([
    ...['nireq', 'NUM_STREAMS', 'target_device', 'batch_size'],
    ...['confidence_threshold', 'debug', 'max_output_bach', 'convert_to_gray_scale', 'custom_loader_config_list'],
  ]);
  expect(messagesOf(translation).join()).toMatch(
    /"0,5" is read as 0.*Did you mean "max_output_batch".*"True" is read as false/,
  );
});

test("a GPU's number, and a key of the other type of node, each give a notice", async () => {
  const nodes = [
    dummyNode('first', 'request/b', { params: { add_number: '2' } }),
    customNode('last', 'add', {}, { input_numbers: 'first/a' }, ['output_numbers'], { version: 2 }),
  ];
  const config = configOf({ dummy: { target_device: 'GPU.1' } }, [
    pipeline('p', ['b'], nodes, { a: 'last/output_numbers' }),
  ]);
  const { notices, unavailable } = await translate(config, FILES);
  expect(unavailable).toEqual([]);
  expect(notices.map(({ where }) => where.key)).toEqual([
    'model_config_list.0.config.target_device',
    'pipeline_config_list.0.nodes.0.params',
    'pipeline_config_list.0.nodes.1.version',
  ]);
});

test.for([
  ['saved_model.pb', 'TensorFlow'],
  ['m.pdmodel', 'PaddlePaddle'],
])('%s is refused as a %s model, and not as a damaged one', async ([file, framework]) => {
  const { unavailable } = await translate(configOf({ m: {} }), { [`m/1/${file}`]: DUMMY });
  expect(unavailable).toMatchObject([
    { version: 1, error: { code: 'unsupported-model', reason: expect.stringContaining(`a ${framework} model`) } },
  ]);
});

test('a MediaPipe graph is refused by name, and the monitoring block is passed on', async () => {
  const more = {
    mediapipe_config_list: [{ name: 'hands', graph_path: 'hands.pbtxt' }],
    monitoring: { metrics: { enable: true } },
  };
  const { servables, unavailable, metrics } = await translate({ ...configOf({ dummy: {} }), ...more }, FILES);
  expect([servables.length, metrics]).toEqual([1, { enable: true }]);
  expect(unavailable[0].error.reason).toBe('"hands" is a MediaPipe graph, and those are not run.');
});

test('a mapping file with a slip is a notice, and one that is not JSON fails its version alone', async () => {
  const files = { 'm/1/m.xml': INC, 'm/1/mapping_config.json': '{', 'm/2/m.xml': INC };
  const mapping = { 'm/2/mapping_config.json': '{ "inputs": { "inptu": "x" } }' };
  const translation = await translate(configOf({ m: { model_version_policy: { all: {} } } }), { ...files, ...mapping });
  expect(translation.servables).toMatchObject([{ version: 2 }]);
  expect(translation.unavailable).toMatchObject([
    { version: 1, error: { reason: expect.stringContaining('not JSON') } },
  ]);
  expect(messagesOf(translation)).toEqual([expect.stringMatching(/renames "inptu".*Did you mean "input"\?$/)]);
});
