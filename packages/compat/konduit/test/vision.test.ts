// What the recorded responses cannot show: Konduit's defects, bad requests, limits, named inputs and video.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fromBinary } from '@bufbuild/protobuf';
import { describe, expect, it, vi } from 'vitest';
import { floats, picture } from '../../../../test/oracles/vision/tools';
import { needs } from '../../../../test/support/paths';
import { EntriesSchema } from '../src/server/second/data_pb';
import { videoFrame } from '../src/steps/vision/video';
import { echoing } from './echoing';
import { box, fixed, point, sent } from './oracle/vision/cases.js';
import { second, workplace } from './steps-support';

const { folder, write, open, serve, host, translate } = workplace();
const step = (type, settings?) => ({ '@type': type, ...settings });
const once = async (type, settings, values) => (await serve(second(step(type, settings))))(values);
const plain = (width, height, level = 200) => picture(Array(height).fill(Array(width).fill(level)));
const sizeOf = ({ width, height }) => [width, height];
const pixelAt = ({ width, data }, x, y) => [...data.subarray((y * width + x) * 4, (y * width + x) * 4 + 3)];
const reds = ({ data }) => [...data].filter((_, at) => at % 4 === 0);
const image = plain(8, 4);

it("PERSPECTIVE_TRANSFORM gives the values of Konduit's own tests", async () => {
  const values = { spot: point(2, 2), cat: { '@cx': 1, '@cy': 1, '@h': 2, '@w': 2 }, other: 1 };
  const corners = { sourcePoints: fixed(1, 0, 2, 0, 0, 3, 3, 3), targetPoints: fixed(0, 0, 3, 0, 0, 3, 3, 3) };
  const settings = { ...corners, referenceWidth: 3, referenceHeight: 3, keepOtherFields: false };
  const names = { inputNames: ['spot', 'cat'], outputNames: ['moved', 'cat'] };
  expect(await once('PERSPECTIVE_TRANSFORM', { ...settings, ...names }, values)).toEqual({
    moved: point(expect.closeTo(5.142857142857143), expect.closeTo(2.5714285714285716)),
    cat: { ...values.cat, '@cx': expect.closeTo(3.6), '@cy': expect.closeTo(1.8) },
  });
  const turned = await once(
    'PERSPECTIVE_TRANSFORM',
    { sourcePoints: fixed(4, 4, 0, 4, 4, 0, 0, 0) },
    { spot: point(3, 3) },
  );
  expect(turned).toEqual({ spot: point(1, 1) });
});

describe("where Konduit's code departs from its own description", () => {
  it('a size is width by height', async () => {
    const extracted = await once('EXTRACT_BOUNDING_BOX', { resizeW: 5, resizeH: 3 }, { image, box: box(0, 1, 0, 1) });
    const padded = await once('IMAGE_RESIZE', { width: 12, height: 4, aspectRatioHandling: 'PAD' }, { image });
    expect([sizeOf(extracted.image), sizeOf(padded.image)].flat()).toEqual([5, 3, 12, 4]);
    expect(reds(padded.image).slice(0, 12)).toEqual([0, 0, ...Array(8).fill(200), 0, 0]);
  });

  it.each([
    ['AT_LEAST', 4, 10, [20, 10]],
    ['AT_LEAST', 4, 2, [8, 4]],
    ['AT_MOST', 4, 10, [4, 2]],
  ])('%s %i by %i keeps the shape', async (scale, resizeW, resizeH, size) => {
    expect(sizeOf((await once('DRAW_BOUNDING_BOX', { scale, resizeW, resizeH }, { image, boxes: [] })).image)).toEqual(
      size,
    );
  });

  it('a crop keeps the last row and column, and is black outside', async () => {
    const cropped = await once('IMAGE_CROP', { cropPoints: fixed(6, 3, 9, 5), coordsArePixels: true }, { image });
    const extracted = await once('EXTRACT_BOUNDING_BOX', {}, { image, box: box(0.75, 1.125, 0.75, 1.25) });
    for (const { image: got } of [cropped, extracted]) expect(reds(got)).toEqual([200, 200, 0, 0, 0, 0]);
  });

  it('a fraction on the left or right edge becomes pixels', async () => {
    const { spots } = await once('RELATIVE_TO_ABSOLUTE', { imageW: 8, imageH: 4 }, { spots: sent(0, 0.5, 1, 0.25) });
    expect(spots).toEqual(sent(0, 2, 8, 1));
  });

  it('target points may be sent, and a box keeps its sides', async () => {
    const settings = { sourcePoints: fixed(0, 0, 1, 0, 0, 1, 1, 1), targetPointsName: 'to' };
    const { cat } = await once('PERSPECTIVE_TRANSFORM', settings, {
      to: sent(0, 0, 2, 0, 0, 2, 2, 2),
      cat: box(0, 4, 0, 2),
    });
    expect(cat).toEqual({ '@cx': 4, '@cy': 2, '@w': 4, '@h': 2 });
  });

  it('a colour may be in hex, and a label is written', async () => {
    const values = { image: plain(80, 60, 0), cat: box(0.25, 0.75, 0.5, 0.9, { label: 'cat <&' }) };
    const [bare, labelled] = await Promise.all(
      [false, true].map(
        async (drawLabel) => (await once('DRAW_BOUNDING_BOX', { color: '#FF8000', drawLabel }, values)).image,
      ),
    );
    expect(pixelAt(bare, 40, 30)).toEqual([255, 128, 0]);
    const isInkAbove = (drawn) =>
      reds(drawn)
        .slice(0, 80 * 29)
        .some(Boolean);
    expect([bare, labelled].map(isInkAbove)).toEqual([false, true]);
    expect(reds(values.image).some(Boolean)).toBe(false);
  });

  it("YOLO's overlaps are suppressed within a class, unless the threshold is 1", async () => {
    const prior = (confidence, first) => [0.5, 0.5, 0.5, 0.5, confidence, first, 1 - first];
    const grid = floats([1, 21, 1, 1], [prior(0.6, 1), prior(0.9, 0.75), prior(0.7, 0)]);
    const found = async (settings) =>
      (await once('YOLO_BBOX', { numClasses: 2, ...settings }, { grid })).bounding_boxes.map(
        (each) => `${each.label} ${each.probability}`,
      );
    expect(await found({})).toEqual(['0 0.75', '1 1']);
    expect(await found({ nmsThreshold: 1 })).toEqual(['0 1', '0 0.75', '1 1']);
  });

  it('each face gets its own landmarks', async () => {
    const settings = {
      landmarkArray: 'marks',
      drawFaceBox: false,
      pointSize: 0,
      imageToNDArrayConfig: { listHandling: 'BATCH' },
    };
    const values = {
      image: plain(8, 1, 0),
      img_bbox: [box(0, 0.5, 0, 1), box(0.5, 1, 0, 1)],
      marks: floats([2, 2], [0.25, 0, 0.75, 0]),
    };
    const drawn = reds((await once('DRAW_FACE_KEY_POINTS', settings, values)).image);
    expect(drawn.map((level) => Number(level > 127))).toEqual([0, 1, 0, 0, 0, 0, 0, 1]);
  });
});

it.each([
  ['EXTRACT_BOUNDING_BOX', {}, { image }, 'invalid-input', 'There is no box among "image"'],
  ['GRAY_SCALE', {}, { image, other: image }, 'invalid-input', 'set the step\'s "imageName"'],
  ['GRAY_SCALE', {}, { image: '/photo.png' }, 'invalid-input', 'There is no image'],
  ['GRAY_SCALE', { imageName: 'image' }, { image: '/photo.png' }, 'invalid-input', 'Send a picture'],
  ['DRAW_BOUNDING_BOX', {}, { image, cat: box(0, Number.NaN, 0, 1) }, 'invalid-input', 'finite numbers'],
  ['DRAW_BOUNDING_BOX', {}, { image, cats: Array(10_001).fill(box(0, 1, 0, 1)) }, 'over-limit', 'limit of 10000'],
  ['EXTRACT_BOUNDING_BOX', {}, { image, cats: Array(4).fill(box(0, 1000, 0, 1000)) }, 'over-limit', '128 megapixels'],
  [
    'IMAGE_RESIZE',
    { width: 2, height: 2, aspectRatioHandling: 'PAD' },
    { image: Array(3).fill(plain(6000, 1)) },
    'over-limit',
    '109 megapixels',
  ],
  ['IMAGE_CROP', { cropName: 'at' }, { image, at: sent(0.5, 0.5, 0, 0) }, 'invalid-input', 'top left corner first'],
  ['IMAGE_CROP', { cropName: 'at' }, { image, at: sent(0, 0, 1e300, 1e300) }, 'over-limit', 'megapixels'],
  ['CROP_GRID', { gridX: 1, gridY: 1 }, { image, at: sent(0, 0, 1, 0, 0, 1) }, 'invalid-input', 'has 3 points'],
  ['CROP_GRID', { gridX: 1, gridY: 1 }, { image, at: sent(2, 2, 3, 2, 2, 3, 3, 3) }, 'invalid-input', 'no whole pixel'],
  [
    'PERSPECTIVE_TRANSFORM',
    { sourcePointsName: 'at' },
    { image, at: sent(0, 0, 1, 1, 2, 2, 3, 0) },
    'invalid-input',
    'on one line',
  ],
  [
    'DRAW_POINTS',
    { points: ['at'], image: 'image' },
    { image, at: { '@Coords': [1, 2, 3] } },
    'invalid-input',
    'two finite',
  ],
  ['DRAW_SEGMENTATION', { segmentArray: 'map' }, { map: floats([1, 1, 2], [0, -1]) }, 'tensor-mismatch', 'has -1'],
  [
    'DRAW_SEGMENTATION',
    { segmentArray: 'map', image: 'image' },
    { image, map: floats([1, 1, 1], [0]) },
    'tensor-mismatch',
    'imageToNDArrayConfig',
  ],
  ['YOLO_BBOX', { numClasses: 3 }, { grid: floats([1, 7, 1, 1], Array(7).fill(1)) }, 'tensor-mismatch', 'B×8'],
])('%s refuses a bad request: %#', async (type, settings, values, code, words) => {
  await expect(once(type, settings, values)).rejects.toMatchObject({ code, message: expect.stringContaining(words) });
});

it('a box far outside the picture leaves it as it is', async () => {
  expect(reds((await once('DRAW_BOUNDING_BOX', {}, { image, cat: box(-1e9, 1e9, -1e9, 1e9) })).image)).toEqual(
    reds(image),
  );
});

it.each([
  ['SHOW_IMAGE', {}, "a window on the server's screen"],
  ['FRAME_CAPTURE', {}, "reads the server's camera"],
  ['IMAGE_RESIZE', {}, 'Add "width", or "height"'],
  ['CROP_FIXED_GRID', { gridX: 1, gridY: 1, points: fixed(0, 0) }, 'points'],
  ['CROP_GRID', { gridX: 101, gridY: 100 }, '10100 cells, over the limit'],
  ['DRAW_GRID', { gridX: 2 }, 'the number of cells down'],
  ['DRAW_POINTS', { points: ['at'] }, 'Add "image", or "width" and "height"'],
  ['DRAW_BOUNDING_BOX', { color: '"/><script>' }, 'This is not a colour'],
  ['VIDEO_CAPTURE', { filePath: 'rtsp://camera.invalid/live' }, 'not read from a URL'],
])('%s with %j is a fault of the config', async (type, settings, words) => {
  await expect(translate(second(step(type, settings)))).rejects.toThrow(words);
});

describe('a detector whose boxes are cut out of the picture', () => {
  const from = (input, type, settings?) => ({ ...step(type, settings), '@input': input });
  const steps = {
    boxes: from('input', 'SSD_TO_BBOX', { classLabels: ['cat', 'dog'], keepOtherValues: false }),
    cats: from('boxes', 'BOUNDING_BOX_FILTER', { classesToKeep: ['cat'] }),
    grey: from('input', 'GRAY_SCALE'),
    both: from(['cats', 'grey'], 'MERGE'),
    crops: from('both', 'EXTRACT_BOUNDING_BOX', { outputName: 'crops', keepOtherFields: false }),
    small: from('crops', 'IMAGE_RESIZE', { height: 1 }),
  };
  const config = { pipeline: { steps, outputStep: 'small' } };
  const tensors = (first) => ({
    detection_boxes: [
      [
        [0, 0, 0.5, 0.5],
        [0, 0, 1, 1],
      ],
    ],
    detection_scores: [[0.9, 0.8]],
    detection_classes: [[first, 2]],
  });

  it('has named inputs and outputs, and gives none for no boxes', async () => {
    const { run } = await open(config);
    expect((await run({ image, ...tensors(1) })).crops.map(sizeOf)).toEqual([[2, 1]]);
    expect(await run({ image, ...tensors(2) })).toEqual({ crops: [] });
    await expect(run({ image, ...tensors(3) })).rejects.toThrow('found class 3');
  });

  it('gives an empty list its type in protobuf', async () => {
    const boxes = { pipeline: { steps, outputStep: 'cats' } };
    const post = await echoing(await translate(boxes), {}, (await host(boxes)).run);
    const { bytes } = await post('/predict', tensors(2), { accept: 'application/octet-stream' });
    expect(fromBinary(EntriesSchema, bytes).items.bounding_boxes).toMatchObject({
      itemKind: 7,
      content: { value: { of: { case: 'box' } } },
    });
  });
});

it('heat starts afresh for a picture of another size', async () => {
  const config = second(step('DRAW_HEATMAP', { points: ['at'], image: 'image', radius: 1 }));
  const [used, fresh] = [await serve(config), await serve(config)];
  await used({ image, at: point(2, 2) });
  const values = { image: plain(4, 8, 0), at: point(3, 6) };
  expect(await used(values)).toEqual(await fresh(values));
  expect((await translate(config)).isStateful).toBe(true);
});

it('VIDEO_CAPTURE gives a frame a run, in order, and loops unless told not to', async (context) => {
  needs(context, 'ffmpeg');
  const raw = ['-f', 'rawvideo', '-pix_fmt', 'gray', '-s', '2x2', '-i', '-'];
  const input = Uint8Array.from([10, 20, 30].flatMap((level) => Array(4).fill(level)));
  execFileSync('ffmpeg', ['-loglevel', 'error', ...raw, '-c:v', 'ffv1', join(folder, 'clip.mkv')], { input });
  const capture = (settings) => serve(second(step('VIDEO_CAPTURE', { filePath: 'clip.mkv', ...settings })));
  const looping = await capture({ outputKey: 'frame' });
  const frames = await Promise.all(Array.from({ length: 4 }, () => looping({ filePath: 'other.mkv' })));
  expect(frames.map(({ frame, ...rest }) => [frame.data[0], rest])).toEqual(
    [10, 20, 30, 10].map((level) => [level, {}]),
  );

  const skipping = await capture({ skipFrames: 1 });
  for (const level of [10, 30, 10]) expect((await skipping({})).image.data[0]).toBe(level);

  const single = await capture({ loop: false });
  for (const level of [10, 20, 30]) expect((await single({})).image.data[0]).toBe(level);
  await expect(single({})).rejects.toThrow('The video has ended');
  await expect(capture({ filePath: write('text.mkv', 'no video') })).rejects.toThrow('cannot be read as a video');
});

it("a downloaded config cannot read this machine's videos", async () => {
  const read = vi.fn();
  const loading = videoFrame(read, 'https://models.example/config.json').load({ options: { path: 'clip.mkv' } });
  await expect(loading).rejects.toThrow('from a local config');
  expect(read).not.toHaveBeenCalled();
});
