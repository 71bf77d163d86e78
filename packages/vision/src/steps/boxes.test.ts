import { createImage } from '@inferloom/core';
import { describe, expect, test } from 'vitest';
import { floats, runStep } from '../../../../test/oracles/vision/tools';
import { fitImage } from '../pixels/fit';
import { decodeSsd } from './decode-ssd';
import { decodeYolo } from './decode-yolo';
import { nms } from './nms';

const placed = (resize) => fitImage(createImage(400, 200), { size: [100, 100], resize, filter: 'nearest' }).placement;
const placement = placed('stretch');
const near = (x, y, width, height) =>
  Object.fromEntries(Object.entries({ x, y, width, height }).map(([key, value]) => [key, expect.closeTo(value, 3)]));

// A row is corners in the tensor's pixels and a score, which is that of class 1 of 2.
const centred = ([left, top, right, bottom]) => [(left + right) / 2, (top + bottom) / 2, right - left, bottom - top];
const unit = (row) => row.slice(0, 4).map((value) => value / 100);
const swap = ([a, b, c, d]) => [b, a, d, c];
const matrix = (rows, toRow) => floats([1, rows.length, toRow([0, 0, 0, 0, 0]).length], rows.map(toRow));
const transposed = (rows, toRow) => {
  const fields = toRow([0, 0, 0, 0, 0]).map((_, i) => rows.map((row) => toRow(row)[i]));
  return floats([1, fields.length, rows.length], fields);
};
const list = (rows, toValue) => floats([1, rows.length], rows.map(toValue));
const scoresOf = (rows) => matrix(rows, (row) => [0, row[4]]);
const logit = (row) => Math.log(row[4] / (1 - row[4]));
const PRIOR = [0.4, 0.6, 0.2, 0.5];
/** The encoding of the SSD paper, with its variances. */
const offsets = (row) => {
  const [x, y, width, height] = centred(unit(row));
  return [(x - 0.4) / 0.02, (y - 0.6) / 0.05, Math.log(width / 0.2) / 0.2, Math.log(height / 0.5) / 0.2];
};

const FORMS = {
  'YOLO v5': (rows) => [
    decodeYolo,
    { tensor: matrix(rows, (row) => [...centred(row), row[4] / 0.9, 0.5, 0.9]) },
    { format: 'v5' },
  ],
  'YOLO v8': (rows) => [
    decodeYolo,
    { tensor: transposed(rows, (row) => [...centred(row), 0.1, row[4]]) },
    { format: 'v8' },
  ],
  'YOLO v8, normalised': (rows) => [
    decodeYolo,
    { tensor: transposed(rows, (row) => [...centred(unit(row)), 0.1, row[4]]) },
    { format: 'v8', normalised: true },
  ],
  'YOLO with NMS': (rows) => [decodeYolo, { tensor: matrix(rows, (row) => [...row, 1]) }, { format: 'nms' }],
  'SSD with class scores': (rows) => [
    decodeSsd,
    { boxes: matrix(rows, unit), scores: matrix(rows, (row) => [0.9, row[4]]) },
    {},
  ],
  'SSD in pixels, [1,N,1,4]': (rows) => [
    decodeSsd,
    {
      boxes: floats(
        [1, rows.length, 1, 4],
        rows.map((row) => row.slice(0, 4)),
      ),
      scores: scoresOf(rows),
    },
    { normalised: false },
  ],
  'SSD with softmax': (rows) => [
    decodeSsd,
    { boxes: matrix(rows, unit), scores: matrix(rows, (row) => [3, 3 + logit(row)]) },
    { activation: 'softmax' },
  ],
  'SSD with sigmoid': (rows) => [
    decodeSsd,
    { boxes: matrix(rows, unit), scores: matrix(rows, (row) => [-9, logit(row)]) },
    { activation: 'sigmoid', background: false },
  ],
  'SSD from TensorFlow': (rows) => [
    decodeSsd,
    {
      boxes: matrix(rows, (row) => swap(unit(row))),
      scores: list(rows, (row) => row[4]),
      classes: list(rows, () => 1),
    },
    { order: 'yxyx' },
  ],
  'SSD with int64 classes and logits': (rows) => [
    decodeSsd,
    {
      boxes: matrix(rows, unit),
      scores: list(rows, logit),
      classes: { type: 'int64', shape: [1, rows.length], data: BigInt64Array.from(rows, () => 1n) },
    },
    { activation: 'sigmoid' },
  ],
  'SSD DetectionOutput': (rows) => [
    decodeSsd,
    {
      boxes: floats(
        [1, 1, rows.length + 2, 7],
        [...rows.map((row) => [0, 1, row[4], ...unit(row)]), [-1, 0, 0, 0, 0, 0, 0], [0, 0, 1, 0, 0, 1, 1]],
      ),
    },
    {},
  ],
  'SSD with priors': (rows) => [
    decodeSsd,
    { boxes: matrix(rows, offsets), scores: scoresOf(rows), priors: matrix(rows, () => PRIOR) },
    {},
  ],
  "SSD with TensorFlow's anchors": (rows) => [
    decodeSsd,
    {
      boxes: matrix(rows, (row) => swap(offsets(row))),
      scores: scoresOf(rows),
      priors: matrix(rows, () => swap(PRIOR)),
    },
    { order: 'yxyx' },
  ],
};

describe.for(Object.keys(FORMS))('%s', (form) => {
  const decode = async (rows, resize = 'stretch') => {
    const [step, inputs, options] = FORMS[form](rows);
    return (await runStep(step, { ...inputs, placement: placed(resize) }, { ...options, labels: ['a', 'b'] }))
      .detections;
  };
  const good = { box: near(160, 40, 80, 100), score: expect.closeTo(0.8, 5), class: 1, label: 'b' };

  // Stretch divides x by 4 and y by 2. Contain divides by 4 and adds 25 to y. Cover halves, and takes 50 from x.
  test.for([
    ['stretch', [40, 20, 60, 70]],
    ['contain', [40, 35, 60, 60]],
    ['cover', [30, 20, 70, 70]],
  ])('maps back through %s', async ([resize, corners]) => {
    expect(
      await decode(
        [
          [1, 40, 9, 50, 0.2],
          [...corners, 0.8],
        ],
        resize,
      ),
    ).toEqual([good]);
  });

  test('P20: zero-width, inside-out, outside and NaN boxes leave the good one', async () => {
    const bad = [
      [50, 20, 50, 70, 0.85],
      [60, 70, 40, 20, 0.85],
      [120, 20, 150, 70, 0.85],
      [Number.NaN, 20, 60, 70, 0.85],
      [40, 20, Infinity, 70, 0.85],
      [1, 1, 9, 9, Number.NaN],
    ];
    expect(await decode([...bad, [40, 20, 60, 70, 0.8]])).toEqual([good]);
  });

  test('clips to the image, and leaves out a box in the padding', async () => {
    expect(
      await decode(
        [
          [10, 2, 30, 20, 0.8],
          [90, 15, 110, 35, 0.8],
        ],
        'contain',
      ),
    ).toEqual([{ ...good, box: near(360, 0, 40, 40) }]);
  });

  test('suppresses a weaker overlapping box, unless the model has done so', async () => {
    const found = await decode([
      [41, 20, 61, 70, 0.7],
      [40, 20, 60, 70, 0.8],
    ]);
    expect(found[0]).toEqual(good);
    expect(found).toHaveLength(form === 'YOLO with NMS' ? 2 : 1);
  });

  test('no boxes are no error', async () => {
    expect(await decode([])).toEqual([]);
  });
});

test.for(['xyxy', 'yxyx'])('priors are made map by map, row by row, size by size (%s)', async (order) => {
  const priors = [
    { stride: 50, sizes: [10, [20, 10]] },
    { stride: 100, sizes: [50] },
  ];
  const inputs = {
    boxes: floats([1, 9, 4], Array(36).fill(0)),
    scores: floats([1, 9], [0, 0, 0, 0.9, 0, 0, 0, 0, 0.8]),
    placement,
  };
  const { detections } = await runStep(decodeSsd, inputs, { priors, order });
  expect(detections.map(({ box }) => box)).toEqual([near(260, 40, 80, 20), near(100, 50, 200, 100)]);
});

test('P20: a box with an infinite score or a NaN class is left out', async () => {
  const tensor = floats(
    [1, 3, 6],
    [
      [0, 0, 9, 9, Infinity, 0],
      [0, 0, 9, 9, 0.9, Number.NaN],
      [0, 0, 9, 9, 0.5, 7],
    ],
  );
  const { detections } = await runStep(decodeYolo, { tensor, placement }, { format: 'nms' });
  expect(detections).toEqual([{ box: near(0, 0, 36, 18), score: 0.5, class: 7, label: '7' }]);
});

test.for([
  [{ tensor: [1, 84, 2100] }, { format: 'v5' }, '[1,N,5+C]'],
  [{ tensor: [1, 6300, 85] }, { format: 'v8' }, '[1,4+C,N]'],
  [{ tensor: [1, 300, 6] }, { format: 'v8' }, '[1,4+C,N]'],
  [{ tensor: [1, 84, 21] }, { format: 'nms' }, '[1,N,6]'],
  [{ tensor: [2, 84, 21] }, { format: 'v8' }, 'one picture'],
  [{ tensor: [1, 6, 21] }, { format: 'v8', labels: ['a'] }, '1 labels for 2 classes'],
  [{ boxes: [2, 8, 4], scores: [2, 8, 3] }, {}, 'one picture'],
  [{ boxes: [1, 8, 2], scores: [1, 8, 4] }, {}, '[1,N,4]'],
  [{ boxes: [1, 8, 4] }, {}, 'Connect "scores"'],
  [{ boxes: [1, 8, 4], scores: [1, 3, 8] }, {}, '[1,8,C]'],
  [{ boxes: [1, 8, 4], scores: [1, 4, 2] }, {}, '[1,8,C]'],
  [{ boxes: [1, 8, 4], scores: [1, 8], classes: [1, 7] }, {}, '"classes" should be [1,8]'],
  [{ boxes: [1, 8, 4], scores: [1, 8], priors: [7, 4] }, {}, '7 priors for 8 boxes'],
  [{ boxes: [1, 8, 4], scores: [1, 8] }, { activation: 'softmax' }, 'always 1'],
])('%j with %j is refused', async ([shapes, options, message]) => {
  const zeros = (shape) => ({ type: 'float32', shape, data: new Float32Array(shape.reduce((a, b) => a * b)) });
  const inputs = Object.fromEntries(Object.entries(shapes).map(([name, shape]) => [name, zeros(shape)]));
  await expect(runStep(shapes.tensor ? decodeYolo : decodeSsd, { ...inputs, placement }, options)).rejects.toThrow(
    message,
  );
});

test.for([
  ['SSD with softmax', { activation: 'none' }, '"activation"'],
  ['SSD in pixels, [1,N,1,4]', { normalised: true }, 'Set "normalised" to false'],
  ['YOLO v8, normalised', { normalised: false }, 'Set "normalised" to true'],
])('%s with %j is refused', async ([form, wrong, message]) => {
  const [step, inputs, options] = FORMS[form]([[40, 20, 60, 70, 0.8]]);
  await expect(runStep(step, { ...inputs, placement }, { ...options, ...wrong })).rejects.toThrow(message);
});

describe('boxes.nms', () => {
  const at = (x, score, index = 0) => ({ box: { x, y: 0, width: 30, height: 10 }, score, class: index });
  const kept = async (detections, options) => (await runStep(nms, { detections }, options)).detections;
  // Neighbours share 20 of 40, and the outer two 10 of 50.
  const [a, b, c] = [at(0, 0.9), at(10, 0.8), at(20, 0.7)];

  test('a suppressed box suppresses no other, and an overlap at the limit stays', async () => {
    expect(await kept([c, b, a], {})).toEqual([a, c]);
    expect(await kept([c, b, a], { maxOverlap: 0.5 })).toEqual([a, b, c]);
    expect(await kept([c, b, a], { limit: 1 })).toEqual([a]);
  });

  test('classes are apart unless asked', async () => {
    const other = at(0, 0.5, 1);
    expect(await kept([other, a], {})).toEqual([a, other]);
    expect(await kept([other, a], { acrossClasses: true })).toEqual([a]);
  });

  test("scores that differ only by a backend's noise go by position", async () => {
    const right = at(100, 0.9000001);
    expect(await kept([right, a], {})).toEqual([a, right]);
  });
});
