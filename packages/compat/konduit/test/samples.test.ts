// Konduit's own samples, with the values that its notebooks record.
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, it } from 'vitest';
import { largestDifference } from '../../../../test/oracles/vision/tools';
import { needs } from '../../../../test/support/paths';
import { readNpy } from '../../../formats/src/arrays/npy';
import { ImageFile } from '../src/values';
import { first, KONDUIT, second, seen, workplace } from './steps-support';

const { folder, write, open, serve } = workplace();
const sample = (path) => join(KONDUIT, path);
const quickstart = (path) => sample(`examples/quickstart/${path}`);
const array = (path) => readNpy(readFileSync(sample(path)));
const near = (values, digits) => values.map((value) => expect.closeTo(value, digits));

beforeEach((context) => needs(context, 'data'));

describe.each(['map', 'list'])('in the %s style', (style) => {
  const example = (name) => sample(`examples/configs-${style}/${name}.yaml`);

  it('K4: simple.yaml gives 35 for 33, in the same type and shape', async (context) => {
    needs(context, 'python');
    const input = array('examples/data/simple/input_arr.npy');
    expect(seen((await (await open(example('simple'))).run({ first: input })).second)).toEqual(['int32', [], [35]]);
    const send = await serve(example('simple'));
    for (const cell of [input, 33, '33']) expect([...(await send([[cell]]))[0][0].data]).toEqual([35]);
  });

  it('K2: SimpleCNN.zip scores image_array.npy, which has no batch dimension', async (context) => {
    needs(context, 'slow');
    const { run, notices } = await open(example('deeplearning4j'));
    const { output } = await run({ image_array: array('examples/data/multilayernetwork/image_array.npy') });
    expect(seen(output)).toEqual(['float32', [1, 5], near([0.04133, 0.325098, 0.025012, 0.000039, 0.608521], 5)]);
    expect(notices).toEqual([]);
  });

  it("keras.yaml gives Konduit's transposed sequence", async () => {
    const { lstm_1 } = await (await open(example('keras'))).run({ input: array('examples/data/keras/input.npy') });
    expect(lstm_1.shape).toEqual([1, 6, 10]);
    expect([0, 1, 2, 9].map((time) => lstm_1.data[time])).toEqual(
      near([-0.0035317, -0.006554, -0.0090762, -0.0169832], 6),
    );
  });

  it('tensorflow-mnist.yaml sees a 7', async () => {
    const { run } = await open(example('tensorflow-mnist'), undefined, {
      models: { model: sample('serving/tf/mnist_2.0.0.pb') },
    });
    const { 'output_layer/Softmax': scores } = await run({ input_layer: array('serving/tf/input_layer.npy') });
    expect([7, 2, 3].map((digit) => scores.data[digit])).toEqual(near([0.998, 0.001, 0.001], 3));
  });

  it('konduit.yaml finds simple.py in the working folder', async (context) => {
    needs(context, 'python', 'slow');
    write('simple.py', 'second = first + 2\n');
    const { run } = await open(sample(`serving/configs-${style}/konduit.yaml`));
    expect([...(await run({ first: [1, 2] })).second.data]).toEqual([3, 4]);
  });
});

describe('the quickstarts', () => {
  it.for([
    '0-python-simple/python.yaml',
    '7-python-simple-grpc/python-grpc.yaml',
    '8-python-simple-mqtt/python-mqtt.yaml',
  ])('%s adds two numbers', async (config, context) => {
    needs(context, 'python', ...(config.startsWith('0') ? [] : ['slow']));
    write('init_script.py', 'from operator import add\n');
    write('run_script.py', 'c = add(a, b)\n');
    expect(await (await serve(quickstart(config)))({ a: 1n, b: 2n })).toEqual({ c: 3 });
  });

  it('classifies an iris', async () => {
    const { output, ...rest } = await (await open(quickstart('1-pytorch-onnx-iris/onnx.yaml'))).run({
      input: [[5.1, 3.5, 1.4, 0.2]],
    });
    expect([...output.data]).toEqual([...near([0.993121, 0.006879], 6), expect.closeTo(6.12e-9, 10)]);
    expect(rest).toEqual({ prob: expect.closeTo(0.993121, 6), index: 0, label: 'Setosa' });
  });

  it('reads a digit with ONNX', async () => {
    const { run } = await open(quickstart('2-pytorch-onnx-mnist/config.json'));
    const {
      Plus214_Output_0: logits,
      prob,
      label,
    } = await run({ image: quickstart('2-pytorch-onnx-mnist/test-image.jpg') });
    const recorded = [-1.79248, -9.65227, 11.47851, 5.149, -7.93674, 9.75688, 0.54451, -7.68203, 9.23472, -6.43197];
    expect([[...logits.data], prob, label]).toEqual([near(recorded, 4), expect.closeTo(11.4785, 3), '2']);
  });

  it('reads a digit with Keras, whose model takes one dimension fewer', async () => {
    const { run } = await open(quickstart('3-keras-mnist/keras.json'));
    const { output_layer: scores, label } = await run({ image: quickstart('3-keras-mnist/test-image.jpg') });
    expect([[3, 5, 8].map((digit) => scores.data[digit]), label]).toEqual([near([0.44658, 0.55243, 0.00098], 4), '5']);
  });
});

describe('the face detector', () => {
  const [model, photo] = ['facedetector.onnx', '1.jpg'].map((name) => sample(`examples/data/facedetector/${name}`));
  const expectBoxes = ([scores, boxes], tolerance) => {
    expect([scores.shape, boxes.shape]).toEqual([
      [1, 4420, 2],
      [1, 4420, 4],
    ]);
    expect(largestDifference(boxes.data.subarray(0, 4), [0.006, 0.0069, 0.0218, 0.0341])).toBeLessThan(tolerance);
  };

  it('takes a picture where its Python step declares an array', async (context) => {
    needs(context, 'python', 'slow');
    const code = [
      'import numpy as np',
      'from PIL import Image',
      'small = Image.fromarray(image.astype("uint8")).resize((320, 240), Image.BILINEAR)',
      'pixels = np.asarray(small).transpose(2, 0, 1) / 255',
    ].join('\n');
    const python = {
      type: 'PYTHON',
      python_code: code,
      python_inputs: { image: 'NDARRAY' },
      python_outputs: { pixels: 'NDARRAY' },
    };
    const send = await serve(first(python, { type: 'ONNX', path: model }));
    expectBoxes((await send([[new ImageFile(readFileSync(photo))]])).flat(), 1e-4);
  });

  it('runs with no Python', async () => {
    const config = { width: 320, height: 240, aspectRatioHandling: 'STRETCH', normalization: { type: 'SCALE_01' } };
    const { run } = await open(second({ '@type': 'IMAGE_TO_NDARRAY', config }, { '@type': 'ONNX', modelUri: model }));
    const { scores, boxes } = (await run({ image: photo })).data;
    // The record was made with Pillow's filter, and this is OpenCV's.
    expectBoxes([scores, boxes], 1e-3);
  });
});

it('add.onnx adds, on a machine with no CUDA', async () => {
  const step = { type: 'ONNX', path: sample('serving/models/add.onnx'), input_names: ['x', 'y'], output_names: ['z'] };
  const { run, notices } = await open({ serving: { metric_types: ['GPU', 'NATIVE'] }, steps: [step] });
  expect([seen((await run({ x: [[2]], y: [[3.5]] })).z), notices]).toEqual([['float32', [1, 1], [5.5]], []]);
  await expect(open(first({ ...step, type: 'DL4J' }))).rejects.toThrow('is no DL4J zip');
});

it('K3: an IMAGE step feeds mnist-8.onnx, and a text file is refused', async () => {
  const image = { type: 'IMAGE', dimensions_configs: { default: [28, 28, 1] } };
  const send = await serve(first(image, { type: 'ONNX', path: sample('serving/models/mnist-8.onnx') }));
  const upload = (path) => send([[new ImageFile(readFileSync(sample(path)))]]);
  expect((await upload('serving/images/test_input_number_0.png'))[0][0].shape).toEqual([1, 10]);
  await expect(upload('serving/text/iris.txt')).rejects.toMatchObject({ code: 'invalid-image' });
});

it("the tokeniser's sample gives BERT's ids", async () => {
  copyFileSync(sample('serving/text/bert-base-uncased-vocab.txt'), join(folder, 'bert-large-uncased-vocab.txt'));
  const { run } = await open(sample('serving/configs-list/konduit_wordpiece_tokenizer_minimal.yaml'));
  expect(seen((await run({ sentence: 'Hello world' })).feature)).toEqual([
    'int32',
    [1, 10],
    [7592, 2088, ...Array(8).fill(0)],
  ]);
});

it('a PMML step gives one text, with a result for each row', async () => {
  const columns = ['sepal_length', 'sepal_width', 'petal_length', 'petal_width'];
  const config = first({
    type: 'PMML',
    path: sample('serving/pmml/iris/classification/IrisTree.xml'),
    input_column_names: { default: columns },
    input_schemas: { default: columns.map(() => 'Double') },
  });
  const [[text], ...rest] = await (await serve(config))([
    [5.1, 3.5, 1.4, 0.2],
    [6.3, 3.3, 6, 2.5],
  ]);
  expect([JSON.parse(text), rest]).toMatchObject([[{ class: 'Iris-setosa' }, { class: 'Iris-virginica' }], []]);
  const named = await (await open(config)).run({
    sepal_length: 5.1,
    sepal_width: 3.5,
    petal_length: 1.4,
    petal_width: 0.2,
  });
  expect(named).toMatchObject({ default: [{ class: 'Iris-setosa' }] });
});

it('a PMML step with no schema takes a row, rows by name, or rows in the order of its fields', async () => {
  const { run } = await open(first({ type: 'PMML', path: sample('serving/pmml/iris/classification/IrisTree.xml') }));
  const row = { petal_width: 0.2, petal_length: 1.4, sepal_width: 3.5, sepal_length: 5.1 };
  for (const records of [row, [row], [[1.4]]])
    expect(await run({ records })).toMatchObject({ default: [{ class: 'Iris-setosa' }] });
});
