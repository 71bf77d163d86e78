import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { classify } from 'inferloom/vision';
import { expect, test } from 'vitest';
import { floats, modelFiles, runStep } from '../../../../test/oracles/vision/tools';
import { scratchFolder } from '../../../../test/support/scratch';
import { probabilities } from '../../../tensors/src/probabilities';
import { readModel } from '../../src/read-model';
import { classifier, onnx, plain } from './models';
import { open } from './open';

const image = plain(4, 4, [255, 0, 51]);
const near = (values) => values.map((value) => expect.closeTo(value, 4));
const activationOf = async (main, others = {}) =>
  (await readModel(modelFiles(main, others), { activation: true })).postprocessing.activation;

test('M7: a model that ends in softmax gives its own probabilities, under the names beside it', async (context) => {
  const folder = scratchFolder(context);
  writeFileSync(join(folder, 'model.onnx'), classifier(['Softmax']));
  writeFileSync(join(folder, 'labels.txt'), '0 Red thing\n1 Green thing\n2 Blue thing\n');
  await expect(open(classify({ classifier: folder }))).rejects.toMatchObject({
    code: 'invalid-config',
    remedy: expect.stringContaining('"scale" and "mean"'),
  });

  const pipeline = await open(classify({ classifier: folder, mean: 127.5, scale: 127.5 }));
  const { labels } = await pipeline.run({ image });
  const powers = [1, -0.6, -1].map(Math.exp);
  const sum = powers.reduce((a, b) => a + b);
  expect(labels.map(({ label }) => label)).toEqual(['Red thing', 'Blue thing', 'Green thing']);
  expect(labels.map(({ score }) => score)).toEqual(near(powers.map((power) => power / sum)));
  expect(pipeline.notices).toEqual([]);
});

test.for([
  [[], 'softmax'],
  [['LogSoftmax'], 'softmax'],
  [['Softmax', 'Log'], 'softmax'],
  [['Softmax', 'Flatten'], 'none'],
  [['Sigmoid'], 'none'],
  [['Softmax', 'Sqrt'], 'unknown'],
  [['LogSoftmax', 'Exp'], 'unknown'],
])('M7: after %j, what is left to apply is %s', async ([ending, activation]) => {
  expect(await activationOf(classifier(ending))).toBe(activation);
});

test.for(['cnn-2.h5', 'cnn-3.keras'])('M7: the softmax that ends %s is seen', async (name) => {
  expect(
    await activationOf(readFileSync(new URL(`../../../../test/oracles/keras/models/${name}`, import.meta.url))),
  ).toBe('none');
});

const layer = (name, config = {}) => ({ class_name: name, config });
const nested = (...layers) => layer('Sequential', { layers: [layer('InputLayer'), layer('Sequential', { layers })] });
const chain = (...ops) => ({ node: ops.map((op, i) => ({ name: `n${i}`, op, input: i ? [`n${i - 1}:0`] : [] })) });

test.for([
  [nested(layer('Dense', { activation: 'softmax' })), 'none'],
  [{ model_config: nested(layer('Dense'), layer('Softmax'), layer('Flatten')) }, 'none'],
  [nested(layer('Dense', { activation: 'linear' })), 'softmax'],
  [nested(layer('Average')), 'unknown'],
  [chain('Placeholder', '_FusedMatMul', 'Softmax', 'Identity'), 'none'],
  [chain('Placeholder', 'Sigmoid', 'MatMul', 'BiasAdd'), 'softmax'],
])('M7: TensorFlow.js model %#', async ([modelTopology, activation]) => {
  expect(await activationOf({ modelTopology })).toBe(activation);
});

test("M7: Teachable Machine's metadata.json gives the labels and the scaling", async () => {
  const metadata = { packageName: '@teachablemachine/image', labels: ['Up', 'Down'], imageSize: 224 };
  const files = modelFiles({ modelTopology: nested() }, { 'metadata.json': metadata });
  expect(await readModel(files, { labels: true, preprocessing: true })).toMatchObject({
    labels: ['Up', 'Down'],
    preprocessing: { resize: 'cover', mean: [127], scale: [127] },
  });
});

test('a multi-label config, or a single class, means a sigmoid', async () => {
  const config = { problem_type: 'multi_label_classification' };
  expect(await activationOf(classifier(), { 'config.json': config })).toBe('sigmoid');

  const apply = async (activation, tensor, options = {}) => {
    const model = { name: 'net', outputs: [{}], postprocessing: { activation } };
    return [...(await runStep(probabilities, { tensor }, { model: 'net', ...options }, { model })).tensor.data];
  };
  const logits = floats([1, 2], [0, Math.log(3)]);
  expect(await apply('sigmoid', logits)).toEqual(near([0.5, 0.75]));
  expect(await apply('softmax', floats([2, 1], [0, Math.log(3)]))).toEqual(near([0.5, 0.75]));
  expect(await apply('unknown', logits, { activation: 'softmax' })).toEqual(near([0.25, 0.75]));
  await expect(apply('unknown', logits)).rejects.toThrow('Set "activation"');
});

test("an export's regression scores stay as they are", async () => {
  expect(await activationOf(classifier(), { 'config.json': { problem_type: 'regression' } })).toBe('none');
});

test.for([
  [['embedding'], 'use embedImage'],
  [['last_hidden_state', 'pooler_output'], 'use embedImage'],
  [['logits', 'pred_boxes'], 'Use detect'],
])('a model that gives %j is no classifier', async ([names, remedy]) => {
  const model = { name: 'net', outputs: names.map((name) => ({ name })), postprocessing: { activation: 'softmax' } };
  await expect(
    runStep(probabilities, { tensor: floats([1, 2], [0, 1]) }, { model: 'net' }, { model }),
  ).rejects.toMatchObject({ code: 'unsupported-model', remedy: expect.stringContaining(remedy) });
});

test('a softmax is taken over one axis only', async () => {
  const model = { name: 'net', outputs: [{}], postprocessing: { activation: 'softmax' } };
  const apply = (tensor) => runStep(probabilities, { tensor }, { model: 'net' }, { model });
  expect([...(await apply(floats([1, 2, 1, 1], [0, Math.log(3)]))).tensor.data]).toEqual(near([0.25, 0.75]));
  await expect(apply(floats([1, 2, 2], [0, 1, 2, 3]))).rejects.toThrow('which axis holds the classes');
});

const PROCESSOR = { size: 1, image_mean: 0.2, image_std: 0.4 };
const ULTRALYTICS = { names: "{0: 'a'}", stride: '1', task: 'classify', imgsz: '[1, 1]', version: '8.3.0' };
const NOTE = { preprocessing: { resize: 'stretch', filter: 'bilinear', mean: [0], scale: [3] } };

/** What the graph holds once it has cast its pixels, and divided them by `divisor`. */
async function pixelsSeen(context, { type = 'float32', divisor = 1, metadata, processor, given = { model: 'net' } }) {
  const folder = scratchFolder(context);
  const bytes = onnx((graph) => {
    const cast = graph.op('Cast', [graph.input('x', [1, 3, 1, 1], type)], { to: 1 });
    graph.output('y', graph.op('Div', [cast, graph.constant(Float32Array.of(divisor), [])]), [1, 3, 1, 1]);
  }, metadata);
  writeFileSync(join(folder, 'model.onnx'), bytes);
  if (processor) writeFileSync(join(folder, 'preprocessor_config.json'), JSON.stringify(processor));
  const pipeline = await open({
    inputs: { image: 'image' },
    models: { net: folder },
    steps: {
      pixels: { use: 'image.toTensor', with: given, in: { image: 'image' } },
      net: { use: 'model.run', with: { model: 'net' }, in: { x: 'pixels.tensor' } },
    },
    outputs: { y: 'net.y' },
  });
  return [...(await pipeline.run({ image })).y.data];
}

test.for([
  [{ type: 'uint8' }, [255, 0, 51]],
  [{ type: 'uint8', processor: PROCESSOR }, [255, 0, 51]],
  [{ type: 'uint8', metadata: ULTRALYTICS }, [255, 0, 51]],
  [{ divisor: 255 }, [1, 0, 0.2]],
  [{ divisor: 255, processor: PROCESSOR }, [1, 0, 0.2]],
  [{ divisor: 255, metadata: ULTRALYTICS }, [1, 0, 0.2]],
  [{ divisor: 255, metadata: ULTRALYTICS, given: { size: 1 } }, [1, 0, 0.2]],
  [{ metadata: ULTRALYTICS }, [1, 0, 0.2]],
  [{ type: 'uint8', metadata: { inferloom: JSON.stringify(NOTE) } }, [85, 0, 17]],
  [{ processor: PROCESSOR }, [2, -0.5, 0]],
  [{ processor: PROCESSOR, given: { model: 'net', mean: 0 } }, [2.5, 0, 0.5]],
  [{ processor: PROCESSOR, given: { model: 'net', scale: 51 } }, [4, -1, 0]],
  [{ given: { model: 'net', scale: 255 } }, [1, 0, 0.2]],
])('pixels are scaled once, by what is given and then what is published: %j', async ([setUp, expected], context) => {
  expect(await pixelsSeen(context, setUp)).toEqual(near(expected));
});

test.for([
  ['DT_FLOAT', 102],
  ['DT_INT32', 1],
])("a TensorFlow.js graph's input of %s has a scale of %d", async ([type, scale]) => {
  const modelTopology = { node: [{ name: 'x', op: 'Placeholder', attr: { dtype: { type } } }] };
  const files = modelFiles({ modelTopology }, { 'preprocessor_config.json': PROCESSOR });
  expect((await readModel(files, { preprocessing: true })).preprocessing.scale).toEqual(near([scale]));
});

test('scores that are whole numbers are neither logits nor probabilities', async () => {
  const bytes = onnx((graph) => graph.output('y', graph.input('x', [1, 3], 'uint8'), [1, 3], 'uint8'));
  expect(await activationOf(bytes)).toBe('unknown');
});
