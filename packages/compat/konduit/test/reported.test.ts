// What Konduit's users reported, and its samples' recorded results, through the real command.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { beforeEach, describe, expect, test } from 'vitest';
import { normalisedZip } from '../../../../test/oracles/dl4j/tiny-zips';
import { needs } from '../../../../test/support/paths';
import { readNpy, writeNpy } from '../../../formats/src/arrays/npy';
import { files, LOGGING, listStyle, newUser, pythonStep, sample } from './serving';
import { echo } from './steps-support';

const { konduit, list, serve, write } = newUser();
const near = (numbers, digits) => numbers.map((number) => expect.closeTo(number, digits));
const numbersOf = (bytes) => Array.from(readNpy(bytes).data, Number);
const THIRTY_THREE = sample('examples/data/simple/input_arr.npy');
const IMAGE_ARRAY = sample('examples/data/multilayernetwork/image_array.npy');
const SIMPLE_CNN = near([0.04133, 0.325098, 0.025012, 0.000039, 0.608521], 5);

beforeEach((context) => needs(context, 'slow', 'data', 'python'));

describe('the reported failures', () => {
  test('the map-style simple.yaml serves, and 33 gives 35 (K4)', async () => {
    const { post } = await serve(sample('examples/configs-map/simple.yaml'));
    for (const name of ['default', 'first', 'other']) {
      const { bytes } = await post('/raw/numpy', files({ [name]: THIRTY_THREE }));
      expect(readNpy(bytes), name).toEqual({ type: 'int32', shape: [], data: Int32Array.of(35) });
    }
    expect(numbersOf((await post('/raw/json', { first: 33 })).bytes)).toEqual([35]);
  });

  test('MULTI_LAYER_NETWORK loads SimpleCNN.zip', async () => {
    const { post, stderr } = await serve(sample('examples/configs-map/deeplearning4j.yaml'));
    const array = readNpy(readFileSync(IMAGE_ARRAY));
    const { bytes } = await post(
      '/raw/numpy',
      files({ image_array: writeNpy({ ...array, shape: [1, ...array.shape] }) }),
    );
    expect([readNpy(bytes).shape, numbersOf(bytes), stderr()]).toEqual([[1, 5], SIMPLE_CNN, '']);
  });

  test('predict -it IMAGE works on the face-detector pipeline', async () => {
    const code = [
      'import numpy, PIL.Image',
      'small = PIL.Image.fromarray(image).resize((320, 240), PIL.Image.BILINEAR)',
      'inputs = (numpy.asarray(small) / 255).transpose(2, 0, 1)[None]',
    ];
    const model = sample('examples/data/facedetector/facedetector.onnx');
    const { id } = await serve(
      listStyle([
        pythonStep(code.join('\n'), { image: 'NDARRAY' }, { inputs: 'NDARRAY' }),
        { type: 'ONNX', path: model, input_names: ['inputs'], output_names: ['scores', 'boxes'] },
      ]),
    );
    const { stdout, stderr } = await konduit([
      'predict',
      '-it',
      'IMAGE',
      id,
      sample('examples/data/facedetector/1.jpg'),
    ]);
    expect(stderr).toBe('');
    const { scores, boxes } = JSON.parse(stdout);
    expect([scores.ndArray.shape, boxes.ndArray.shape]).toEqual([
      [1, 4420, 2],
      [1, 4420, 4],
    ]);
    expect(boxes.ndArray.data.slice(0, 4)).toEqual(near([0.006, 0.0069, 0.0218, 0.0341], 3));
  });

  test('a machine without CUDA starts, with GPU metrics asked for', async () => {
    const step = {
      type: 'ONNX',
      path: sample('serving/models/add.onnx'),
      input_names: ['x', 'y'],
      output_names: ['z'],
    };
    const config = listStyle([step], { metric_types: ['GPU', 'NATIVE'] });
    const { url, post } = await serve(config, [], { CUDA_VISIBLE_DEVICES: '' });
    expect((await post('/raw/json', { x: [[2]], y: [[3]] })).json.z.ndArray.data).toEqual([5]);
    expect(await (await fetch(`${url}/metrics`)).text()).toContain('inference_seconds_active_count 0');
  });

  test('list works with no network, and so do the other commands', async (context) => {
    const before = ['unshare', '--map-root-user', '--net'];
    if (spawnSync(before[0], [...before.slice(1), 'true']).status !== 0) context.skip('needs "unshare --net"');
    const { id } = await serve(LOGGING);
    expect(await list({ before })).toContainEqual(expect.objectContaining({ ID: id, STATUS: 'started' }));
    expect((await konduit(['predict', id, '{"a":1}'], { before })).stdout).toBe('{"a":1}\n');
    expect((await konduit(['stop', id], { before })).status).toBe(0);
  });

  test('K2: a lone file binds to the lone input, whatever its name, and gains a batch axis', async () => {
    const { id } = await serve(sample('examples/configs-list/deeplearning4j.yaml'));
    expect(numbersOf((await konduit(['predict', '-it', 'NUMPY', id, IMAGE_ARRAY])).bytes)).toEqual(SIMPLE_CNN);
  });

  test('K3: an uploaded picture gives 200, and a text file 400', async () => {
    const { post } = await serve(
      listStyle([
        { type: 'IMAGE', input_names: ['image'], dimensions_configs: { image: [28, 28, 1] } },
        { type: 'ONNX', path: sample('serving/models/mnist-8.onnx'), output_names: ['digits'] },
      ]),
    );
    const good = await post('/raw/image', files({ image: sample('serving/images/test_input_number_0.png') }));
    expect([good.status, good.json.digits.ndArray.shape]).toEqual([200, [1, 10]]);
    const bad = await post('/raw/image', files({ image: sample('serving/text/iris.txt') }));
    expect([bad.status, bad.json]).toEqual([400, { error: expect.objectContaining({ code: 'invalid-image' }) }]);

    const path = sample('serving/images/test_input_number_0.png');
    expect((await post('/raw/json', { image: path })).status).toBe(400);
  });

  test('an array reaches a Python step with its shape unchanged', async () => {
    const step = pythonStep('import numpy\nshape = numpy.array(x.shape)', { x: 'NDARRAY' }, { shape: 'NDARRAY' });
    const array = writeNpy({ type: 'float64', shape: [3, 2], data: new Float64Array(6) });
    const { post } = await serve(listStyle([step]));
    expect(numbersOf((await post('/numpy/numpy', files({ default: array }))).bytes)).toEqual([3, 2]);
  });

  test("a DL4J model's normaliser is reported as unused", async () => {
    write({ 'normalised.zip': normalisedZip() });
    const { post, log } = await serve(listStyle([{ type: 'DL4J', path: 'normalised.zip', output_names: ['y'] }]));
    expect((await post('/raw/json', [[14]])).json.y.ndArray.data).toEqual([14]);
    expect(log).toContainEqual(
      expect.objectContaining({ event: 'notice', message: expect.stringMatching(/normaliser/) }),
    );
  });
});

describe('rows', () => {
  test('a TRANSFORM step appends to a column', async () => {
    const process = {
      actionList: [
        {
          transform: {
            '@class': 'org.datavec.api.transform.transform.string.AppendStringColumnTransform',
            columnName: 'first',
            toAppend: 'two',
          },
        },
      ],
      initialSchema: {
        '@class': 'org.datavec.api.transform.schema.Schema',
        columns: [{ '@class': 'org.datavec.api.transform.metadata.StringMetaData', name: 'first' }],
      },
    };
    const { id } = await serve(listStyle([{ type: 'TRANSFORM', transform_processes: { default: process } }]));
    expect((await konduit(['predict', id, '{"first":"value"}'])).stdout).toBe('{"first":"valuetwo"}\n');
  });

  test("with no names in the config, keys that are the model's inputs bind by name", async () => {
    write({ 'pair.onnx': echo({ user: ['float32', 'n', 1], item: ['float32', 'n', 1] }) });
    const { post } = await serve(listStyle([{ type: 'ONNX', path: 'pair.onnx', output_names: ['user', 'item'] }]));
    const { json } = await post('/raw/json', { item: [[2]], user: [[1]] });
    expect([json.user.ndArray.data, json.item.ndArray.data]).toEqual([[1], [2]]);
  });

  test('a PMML step scores each row', async () => {
    const columns = ['sepal_length', 'sepal_width', 'petal_length', 'petal_width'];
    const step = {
      type: 'PMML',
      path: sample('serving/pmml/iris/classification/IrisTree.xml'),
      input_column_names: { default: columns },
      input_schemas: { default: columns.map(() => 'Double') },
      output_column_names: { default: ['results'] },
      output_schemas: { default: ['String'] },
    };
    const { post } = await serve(listStyle([step]));
    // The first setosa and the first virginica of Fisher's table.
    const { json } = await post('/raw/json', JSON.parse('[[5.1,3.5,1.4,0.2],[6.3,3.3,6,2.5]]'));
    expect(json).toMatchObject({ results: [{ class: 'Iris-setosa' }, { class: 'Iris-virginica' }] });
  });

  test('a PMML step with no schema finds the fields by name, in any order', async () => {
    const step = { type: 'PMML', path: sample('serving/pmml/iris/classification/IrisTree.xml') };
    const { post } = await serve(listStyle([step]));
    const setosa = { petal_width: 0.2, petal_length: 1.4, id: 'a', sepal_width: 3.5, sepal_length: 5.1 };
    const virginica = { petal_length: 6, sepal_length: 6.3, sepal_width: 3.3, petal_width: 2.5 };
    const { json } = await post('/raw/json', [setosa, virginica]);
    expect(Object.values(json)).toMatchObject([[{ class: 'Iris-setosa' }, { class: 'Iris-virginica' }]]);
    expect((await post('/raw/json', { a: 1, b: 2, c: 3, d: 4 })).status).toBe(400);
  });
});

describe('the quickstarts', () => {
  const quickstart = (path) => sample(`examples/quickstart/${path}`);

  test('Python', async () => {
    const config = readFileSync(quickstart('0-python-simple/python.yaml'));
    write({ 'python.yaml': config, 'init_script.py': '', 'run_script.py': 'c = a + b' });
    const { post } = await serve('python.yaml', ['-h', 'localhost']);
    expect((await post('/predict', { a: 1, b: 2 })).text).toBe('{"c":3.0}');
  });

  test('ONNX on irises, with a counter for each label', async () => {
    const { id, url, post } = await serve(quickstart('1-pytorch-onnx-iris/onnx.yaml'));
    const { json, text } = await post('/predict', { input: [[5.1, 3.5, 1.4, 0.2]] });
    expect(json).toMatchObject({ output: [near([0.993121, 0.006879, 6.12e-9], 5)], label: 'Setosa' });
    expect(text).toMatch(/"index":0[,}]/);
    const metrics = await (await fetch(`${url}/metrics`)).text();
    expect(metrics).toContain(`Setosa_classification_outcome_total{servingId="${id}"} 1\n`);
    expect(metrics).toContain(`Virginica_classification_outcome_total{servingId="${id}"} 0\n`);
    expect(await post('/predict', { input: [[1, 2]] })).toMatchObject({
      status: 400,
      json: { errorCode: 'PIPELINE_PROCESSING_ERROR' },
    });
  });

  test('ONNX on a digit', async () => {
    const { id, post } = await serve(quickstart('2-pytorch-onnx-mnist/config.json'));
    const image = quickstart('2-pytorch-onnx-mnist/test-image.jpg');
    const { json } = await post('/predict', files({ image }, 'image/jpeg'));
    const logits = [-1.79248, -9.65227, 11.47851, 5.149, -7.93674, 9.75688, 0.54451, -7.68203, 9.23472, -6.43197];
    expect(json).toMatchObject({ Plus214_Output_0: [near(logits, 3)], prob: expect.closeTo(11.4785, 3), label: '2' });
    expect(JSON.parse((await konduit(['predict', id, '-it', 'multipart', `image=@${image}`])).stdout)).toEqual(json);
  });

  test('Keras on a digit', async () => {
    const { post } = await serve(quickstart('3-keras-mnist/keras.json'));
    const { json } = await post('/predict', files({ image: quickstart('3-keras-mnist/test-image.jpg') }, 'image/jpeg'));
    const [scores] = json.output_layer;
    expect([json.label, scores[3], scores[5], scores[8]]).toEqual(['5', ...near([0.44658, 0.55243, 0.00098], 4)]);
  });
});
