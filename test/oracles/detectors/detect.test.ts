// detect() against Ultralytics, transformers and MediaPipe. The scripts beside this file recorded their answers.
import { readFileSync } from 'node:fs';
import { strToU8, zipSync } from 'fflate';
import { detect } from 'inferloom/vision';
import { describe, expect, test } from 'vitest';
import { readModel } from '../../../packages/formats/src/read-model';
import { open } from '../../../packages/formats/test/metadata/open';
import { sizeWithin } from '../../../packages/vision/src/steps/edges';
import { modelFiles } from '../vision/tools';
import mediapipe from './recorded/mediapipe.json';
import torch from './recorded/torch.json';
import { expectObjects, giving, recorded } from './support';

const LABELS = ['cat', 'dog', 'teddy bear'];
const [WIDE, TALL] = [recorded('wide.png'), recorded('tall.png')];

const objectsIn = async (image, options) => (await (await open(detect(options))).run({ image })).objects;
const json = (value) => strToU8(JSON.stringify(value));

describe('Ultralytics', () => {
  test.for(Object.entries(torch.yolo))('a %s export needs no settings', async ([, { metadata, shape, ...found }]) => {
    const detector = giving({ output0: [shape, found.output] }, { input: [1, 3, 128, 128], metadata });
    const objects = await objectsIn(WIDE, { detector });
    expectObjects(objects, found.objects, 0.02);
    expect(objects.map(({ label }) => label)).toEqual(found.objects.map((object) => LABELS[object.class]));
  });

  test('a TFLite export tells its labels, letterbox and unit', async () => {
    const model = readFileSync(recorded('../../tflite/recorded/cnn/model.tflite'));
    const metadata = { author: 'Ultralytics', stride: 32, task: 'detect', imgsz: [16, 32], names: { ...LABELS } };
    const read = (more) =>
      readModel(modelFiles(Buffer.concat([model, zipSync({ 'metadata.json': json({ ...metadata, ...more }) })])), {
        boxes: true,
      });
    expect(await read({ args: { nms: null } })).toMatchObject({
      labels: LABELS,
      preprocessing: { size: [32, 16], resize: 'contain', pad: 114, scale: [255] },
      postprocessing: { yolo: { format: 'v8', normalised: true } },
    });
    expect((await read({ args: { nms: true } })).postprocessing.yolo.format).toBe('nms');
    await expect(read({ names: 3 })).rejects.toMatchObject({ code: 'invalid-model' });
  });
});

describe('DETR', () => {
  const outputs = { logits: [[1, 12, 4], torch.detr.logits], pred_boxes: [[1, 12, 4], torch.detr.boxes] };

  test("an export is read with its repository's files, and gets its pixel mask", async () => {
    const more = (graph) =>
      graph.output('seen', graph.op('Neg', [graph.input('pixel_mask', ['n', 64, 64])]), ['n', 64, 64]);
    const files = {
      'config.json': json({ id2label: { ...LABELS } }),
      'preprocessor_config.json': json({ image_processor_type: 'DetrImageProcessor' }),
    };
    const source = giving(outputs, { input: ['n', 3, 'height', 'width'], more });
    const objects = await objectsIn(WIDE, { detector: { source, files } });
    expectObjects(objects, torch.detr.softmax, 0.02);
    expect(objects[0].label).toBe(LABELS[torch.detr.softmax[0].class]);
  });

  test('with a label for each logit, it is scored as RT-DETR is', async () => {
    const options = { detector: giving(outputs), scale: 255, labels: [...LABELS, 'kite'], minScore: 0.85 };
    expectObjects(await objectsIn(WIDE, options), torch.detr.sigmoid, 0.02);
  });

  test('with no labels, it asks how', async () => {
    await expect(open(detect({ detector: giving(outputs), scale: 255 }))).rejects.toThrow('"activation"');
  });

  test.for(torch.detr.sizes)('a picture of %i×%i is resized as in transformers', ([width, height, ...size]) => {
    expect(sizeWithin({ width, height }, { shortest: 800, longest: 1333 })).toEqual(size);
  });

  test('a line of pixels stays within the longest side', () => {
    expect(sizeWithin({ width: 1, height: 50_000 }, { shortest: 800, longest: 1333 })).toEqual([1, 1333]);
  });
});

describe('SSD', () => {
  // MediaPipe cuts its corner and its size to whole pixels, and leaves a box that passes the edge.
  test.for(Object.entries(mediapipe.ssd))('a TFLite file needs no settings: %s', async ([name, expected]) => {
    const objects = await objectsIn(TALL, { detector: recorded(`ssd-${name}.tflite`) });
    const clip = (side, at) => Math.max(0, Math.min(side, at % 2 ? 768 : 512));
    const clipped = expected.map((object) => ({ ...object, corners: object.corners.map(clip) }));
    expectObjects(objects, clipped, 2);
    expect(objects[0].label).toBe(LABELS[expected[0].class]);
  });

  // One box of class 1, from (64, 80) to (192, 120) of 256×160, and a weak one.
  const [SHARES, SCORES, CLASSES] = [
    [0.25, 0.5, 0.75, 0.75, 0, 0, 0.5, 0.5],
    [
      [1, 2],
      [0.9, 0.1],
    ],
    [
      [1, 2],
      [1, 2],
    ],
  ];
  const PER_CLASS = [
    [1, 2, 2],
    [0.1, 0.9, 0.9, 0.1],
  ];

  test.for(
    Object.entries({
      'pytorch-ssd': { boxes: [[1, 2, 4], SHARES], scores: PER_CLASS },
      "ONNX's model zoo": { bboxes: [[1, 2, 4], SHARES], labels: CLASSES, scores: SCORES },
      torchvision: { boxes: [[2, 4], SHARES.map((share) => share * 32)], scores: SCORES, labels: CLASSES },
      TensorFlow: {
        'detection_boxes:0': [
          [1, 2, 4],
          [0.5, 0.25, 0.75, 0.75, 0, 0, 0.5, 0.5],
        ],
        'detection_classes:0': CLASSES,
        'detection_scores:0': SCORES,
        'num_detections:0': [[1], [2]],
      },
      OpenVINO: {
        detection_out: [
          [1, 1, 1, 7],
          [0, 1, 0.9, ...SHARES.slice(0, 4)],
        ],
      },
    }),
  )('the outputs of %s are told by their names', async ([, outputs]) => {
    expect(await objectsIn(WIDE, { detector: giving(outputs), scale: 255 })).toEqual([
      { box: { x: 64, y: 80, width: 128, height: 40 }, score: expect.closeTo(0.9), class: 1, label: '1' },
    ]);
  });

  const unnamed = { a: [[1, 2, 4], SHARES], b: PER_CLASS };
  test.for([
    ['two outputs with no telling names', unnamed, {}, '"format"'],
    ['the same, as an SSD', unnamed, { format: 'ssd' }, '"order"'],
    [
      'one output with no metadata',
      {
        a: [
          [1, 6, 1],
          [0, 0, 9, 9, 0, 1],
        ],
      },
      {},
      '"format"',
    ],
    ['offsets', { boxes: [[1, 2, 4], SHARES.toReversed()], scores: PER_CLASS }, {}, '"priors"'],
    [
      'a classifier',
      {
        a: [
          [1, 2],
          [0, 1],
        ],
      },
      {},
      'is not DETR, SSD or YOLO',
    ],
  ])('it does not guess: %s', async ([, outputs, options, message]) => {
    await expect(objectsIn(WIDE, { detector: giving(outputs), scale: 255, ...options })).rejects.toThrow(message);
  });
});
