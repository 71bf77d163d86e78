import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { floats, modelFiles, runStep } from '../../../../test/oracles/vision/tools';
import { decodeYolo } from '../../../vision/src/steps/decode-yolo';
import { toTensor } from '../../../vision/src/steps/to-tensor';
import { readModel } from '../../src/read-model';
import { classifier, onnx, plain } from './models';
import { open } from './open';

const manual = readFileSync(new URL('../../../../docs/recipes/own-model.md', import.meta.url), 'utf8');
const CONFIG = parse(/```yaml\n([^`]*decodeYolo[^`]*)```/.exec(manual)[1]);

// The keys, their spelling and the shapes are those of exports by Ultralytics 8.4.190, with fewer classes and boxes.
const V5 = { stride: '32', names: "{0: 'cat', 1: 'dog'}" };
const V8 = {
  ...V5,
  version: '8.4.190',
  task: 'detect',
  head: 'Detect',
  imgsz: '[32, 64]',
  args: "{'data': None, 'batch': 1, 'nms': None, 'dynamic': False}",
  end2end: 'False',
};
const [FIXED, FREE] = [
  [1, 3, 32, 64],
  ['batch', 3, 'height', 'width'],
];
const [CENTRED, CORNERS, MASK, KEYPOINTS] = [
  [32, 16, 16, 8],
  [24, 12, 40, 20],
  Array(32).fill(0.95),
  Array(51).fill(30),
];
const withNms = { args: V8.args.replace("'nms': None", "'nms': True") };

/** Each has one box, of a dog, with a score of 0.9. */
const EXPORTS = {
  default: { metadata: V8, column: [...CENTRED, 0, 0.9] },
  dynamic: { metadata: V8, column: [...CENTRED, 0, 0.9], input: FREE, declared: ['batch', 'fields', 'anchors'] },
  nms: { metadata: { ...V8, ...withNms }, row: [...CORNERS, 0.9, 1] },
  'end-to-end': { metadata: { ...V8, end2end: 'True' }, row: [...CORNERS, 0.9, 1] },
  'end-to-end with no key for it': { metadata: V8, row: [...CORNERS, 0.9, 1] },
  segment: { metadata: { ...V8, task: 'segment' }, column: [...CENTRED, 0, 0.9, ...MASK], masks: true },
  'segment with nms': {
    metadata: { ...V8, task: 'segment', ...withNms },
    row: [...CORNERS, 0.9, 1, ...MASK],
    masks: true,
  },
  pose: { metadata: { ...V8, task: 'pose', kpt_shape: '[17, 3]' }, column: [...CENTRED, 0, 0.9, ...KEYPOINTS] },
  v5: { metadata: V5, row: [...CENTRED, 1, 0, 0.9] },
};

/** The output is multiplied by the brightest pixel, so a white picture gives it only when that is scaled to 1. */
function exportOf({ metadata, row, column, input = FIXED, declared, masks }) {
  const shape = row ? [1, 1, row.length] : [1, column.length, 1];
  const tensor = floats(shape, row ?? column);
  const bytes = onnx((graph) => {
    const brightest = graph.op('ReduceMax', [graph.input('images', input)], { keepdims: 0 });
    graph.output('output0', graph.op('Mul', [graph.constant(tensor.data, shape), brightest]), declared ?? shape);
    if (masks) graph.output('output1', graph.constant(new Float32Array(32), [1, 32, 1, 1]), [1, 32, 1, 1]);
  }, metadata);
  return { bytes, tensor };
}

async function infoOf(bytes) {
  const { runnable, ...read } = await readModel(modelFiles(bytes), {});
  return { model: { name: 'yolo', inputs: runnable.inputs, outputs: runnable.outputs, ...read } };
}

// It is halved to 32×32, with 16 pixels of padding on each side.
const image = plain(64, 64, 255);
const DOG = [{ box: { x: 16, y: 24, width: 32, height: 16 }, score: expect.closeTo(0.9), class: 1, label: 'dog' }];

async function decode(described, options = {}) {
  const { bytes, tensor } = exportOf(described);
  const models = await infoOf(bytes);
  const { placement } = await runStep(toTensor, { image }, { scale: 255 }, models);
  return (await runStep(decodeYolo, { tensor, placement }, options, models)).detections;
}

test.for(['default', 'dynamic'])("M9: the manual's config runs a %s export", async (name) => {
  const pipeline = await open(CONFIG, { models: { yolo: exportOf(EXPORTS[name]).bytes } });
  expect(await pipeline.run({ image })).toEqual({ objects: DOG });
});

test.for(Object.keys(EXPORTS))('M9: the metadata settles the layout: %s', async (name) => {
  expect(await decode(EXPORTS[name])).toEqual(DOG);
});

test('M9: the picture is letterboxed in grey, from 0 to 1', async () => {
  const { tensor } = await runStep(toTensor, { image }, {}, await infoOf(exportOf(EXPORTS.dynamic).bytes));
  expect(tensor.shape).toEqual(FIXED);
  expect([tensor.data[15], tensor.data[16]]).toEqual([Math.fround(114 / 255), 1]);
});

test('M9: pixels that were prepared without the model, and with no scale, are refused', async () => {
  const pixels = { ...CONFIG.steps.pixels, with: { size: [64, 32] } };
  const config = { ...CONFIG, steps: { ...CONFIG.steps, pixels } };
  const pipeline = await open(config, { models: { yolo: exportOf(EXPORTS.default).bytes } });
  await expect(pipeline.run({ image })).rejects.toMatchObject({ remedy: expect.stringContaining('"scale"') });
});

test.for([
  ['another format than its own', EXPORTS['end-to-end'], { format: 'v8' }, 'Leave out "format"'],
  ['no metadata and no format', { ...EXPORTS.default, metadata: {} }, {}, 'Set "format"'],
  ['poses with no metadata', { ...EXPORTS.pose, metadata: {} }, { format: 'v8' }, 'out of range'],
  ['v5 of one class as nms', { metadata: {}, row: [...CENTRED, 0.9, 0.8] }, { format: 'nms' }, 'out of range'],
  ['v5 of free size', { ...EXPORTS.v5, input: FREE }, {}, 'Set "size"'],
  ['rotated boxes', { ...EXPORTS.default, metadata: { ...V8, task: 'obb' } }, {}, 'rotated boxes'],
  ['RT-DETR', { ...EXPORTS.nms, metadata: { ...V8, head: 'RTDETRDecoder' } }, {}, 'RT-DETR'],
])('M9: %s is refused', async ([, described, options, message]) => {
  await expect(decode(described, options)).rejects.toThrow(message);
});

test('a graph that was edited after its export is read as the config says', async () => {
  const edited = { metadata: { ...V8, end2end: 'True' }, column: EXPORTS.default.column };
  expect(await decode(edited, { format: 'v8' })).toEqual(DOG);
});

test("a classifier's pictures are cropped, unless its release may have normalised them", async () => {
  const preprocessingOf = async (metadata) => (await infoOf(classifier(['Softmax'], metadata))).model.preprocessing;
  const metadata = { ...V8, task: 'classify', imgsz: '[4, 4]' };
  expect(await preprocessingOf(metadata)).toMatchObject({ resize: 'cover', filter: 'triangle', scale: [255] });
  expect(await preprocessingOf({ ...metadata, version: '8.0.50' })).toBeUndefined();
  expect(await preprocessingOf(V5)).toBeUndefined();
});
