import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { classify } from 'inferloom/vision';
import { expect, test, vi } from 'vitest';
import { modelFiles, runStep } from '../../../../test/oracles/vision/tools';
import { CLI } from '../../../../test/support/paths';
import { scratchFolder } from '../../../../test/support/scratch';
import { toTensor } from '../../../vision/src/steps/to-tensor';
import { readModel } from '../../src/read-model';
import { classifier, plain } from './models';
import { open } from './open';

const MODEL = classifier();
const PROCESSOR = { image_processor_type: 'ViTImageProcessor', size: 4, image_mean: [1, 0, 0], image_std: [1, 1, 0.1] };
const SIDECARS = {
  'preprocessor_config.json': PROCESSOR,
  'config.json': { id2label: { 0: 'red', 1: 'green', 2: 'blue' } },
};
const image = plain(4, 4, [255, 0, 51]);
// The logits are 0, 0 and 2.
const BLUE = { labels: [{ label: 'blue', score: expect.closeTo(Math.exp(2) / (2 + Math.exp(2)), 4) }] };

const read = (others, needs = { labels: true, preprocessing: true }) => readModel(modelFiles(MODEL, others), needs);

/** Serves the model and these files, and gives the test a cache of its own. */
async function host(context, others) {
  vi.stubEnv('INFERLOOM_CACHE', scratchFolder(context));
  const asked = new Set();
  const server = createServer((request, response) => {
    const name = request.url.slice(1);
    asked.add(name);
    const body = name === 'model.onnx' ? MODEL : JSON.stringify(others[name]);
    response.writeHead(body ? 200 : 404, { connection: 'close' }).end(body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  context.onTestFinished(() => {
    server.close();
    vi.unstubAllEnvs();
  });
  return {
    source: `http://127.0.0.1:${server.address().port}/model.onnx`,
    asked,
    stop: () => once(server.close(), 'close'),
  };
}

test('M8: the configs beside an ONNX file are read, online, offline and from a mirror', async (context) => {
  const { source, stop } = await host(context, SIDECARS);
  const run = async (options = {}) => (await open(classify({ classifier: source, topK: 1 }), options)).run({ image });
  expect(await run()).toEqual(BLUE);
  const mirror = join(scratchFolder(context), 'mirror');
  await promisify(execFile)(process.execPath, [CLI, 'pull', 'classify', mirror, '--model', `classifier=${source}`]);
  await stop();
  expect(await run()).toEqual(BLUE);
  expect(await run({ mirror, cache: false })).toEqual(BLUE);
});

test('M8: a pinned model that has none starts offline', async (context) => {
  const { source, stop } = await host(context, {});
  const sha256 = createHash('sha256').update(MODEL).digest('hex');
  const start = () => open(classify({ classifier: { source, sha256 }, scale: 255, topK: 1 }));
  expect((await start()).notices).toEqual([]);
  await stop();
  expect((await (await start()).run({ image })).labels[0].label).toBe('0');
});

test('M8: nothing is asked for that the config gives', async (context) => {
  const { source, asked } = await host(context, SIDECARS);
  const steps = {
    pixels: { use: 'image.toTensor', with: { model: 'net', mean: 0, scale: 255 }, in: { image: 'image' } },
    net: { use: 'model.run', with: { model: 'net' }, in: { input: 'pixels.tensor' } },
    best: { use: 'tensor.topK', with: { model: 'net' }, in: { tensor: 'net.y' } },
  };
  const models = { net: { source, labels: [...'abc'] } };
  await open({ inputs: { image: 'image' }, models, steps, outputs: { labels: 'best.labels' } });
  expect([...asked]).toEqual(['model.onnx']);
});

const CROP = { do_center_crop: true, crop_size: { height: 224, width: 224 } };

// The defaults, and what a bare size means, are those of each class in transformers 4.57.
test.for([
  ['ViTFeatureExtractor', { size: 384 }, { size: [384, 384], resize: 'stretch', filter: 'triangle', mean: [127.5] }],
  ['ConvNextImageProcessor', { size: { shortest_edge: 224 } }, { resize: 'cover', cropFraction: 0.875 }],
  ['CLIPFeatureExtractor', { size: 224 }, { resize: 'cover', filter: 'bicubic', cropFraction: expect.closeTo(1) }],
  ['MobileNetV2ImageProcessorFast', { size: { shortest_edge: 256 }, ...CROP }, { cropFraction: expect.closeTo(0.875) }],
  ['BeitImageProcessor', { size: 224, do_center_crop: false }, { size: [224, 224], resize: 'stretch' }],
  [undefined, { size: { height: 8, width: 6 }, do_normalize: false }, { size: [6, 8], mean: [0], scale: [255] }],
])('M8: %s with %j', async ([type, settings, expected]) => {
  const { preprocessing } = await read({ 'preprocessor_config.json': { image_processor_type: type, ...settings } });
  expect(preprocessing).toMatchObject(expected);
});

test('the shorter side is resized to just its length before the crop', async () => {
  for (let edge = 5; edge < 64; edge++) {
    const settings = { size: { shortest_edge: edge }, do_center_crop: true, crop_size: 4 };
    const { runnable, preprocessing } = await read({ 'preprocessor_config.json': settings });
    const { placement } = await runStep(toTensor, { image }, {}, { model: { ...runnable, preprocessing } });
    expect(placement.scaleX).toBe(edge / 4);
  }
});

test.for([
  { image_processor_type: 'MobileViTImageProcessor', size: 224, do_flip_channel_order: true },
  { image_processor_type: 'DeiTImageProcessor', size: 256, ...CROP },
  { image_processor_type: 'DetrImageProcessor', size: { longest_edge: 1333 } },
])('a processor that cannot be followed is not taken for another: $image_processor_type', async (processor) => {
  expect((await read({ 'preprocessor_config.json': processor })).preprocessing).toBeUndefined();
});

test("timm's config.json has both the labels and the preprocessing", async () => {
  const settings = { input_size: [3, 4, 4], interpolation: 'bicubic', crop_pct: 0.95, mean: [0.2], std: [0.4] };
  expect(await read({ 'config.json': { pretrained_cfg: settings, label_names: [...'abc'] } })).toMatchObject({
    labels: [...'abc'],
    preprocessing: { cropFraction: 0.95, mean: [51], scale: [102] },
  });
});

test('files of the same names that belong to something else are left out', async () => {
  const { labels, notices } = await read({ 'config.json': '// mine\n{ steps: {} }', 'labels.txt': 'a\nb' });
  expect(labels).toBeUndefined();
  expect(notices).toContainEqual(expect.stringContaining('each of its 2 labels'));
});

test.for([
  [{ 'preprocessor_config.json': '{"size": 2' }, 'preprocessor_config.json beside the-model'],
  [{ 'preprocessor_config.json': { ...PROCESSOR, image_std: 0 } }, '"image_std"'],
  [{ 'config.json': '{"id2label": {"0": "a"' }, 'config.json beside the-model'],
])('a damaged one is an error: %j', async ([others, message]) => {
  await expect(read(others)).rejects.toThrow(message);
});
