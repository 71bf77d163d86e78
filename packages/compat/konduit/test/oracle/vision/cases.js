// Pipelines and requests in Konduit's own JSON. `levels` is how far any pixel may be from the recorded one.
// `pixels` is how many of a drawing's may be wrong, as OpenCV steps along slanted lines and circles in its own way.
import sharp from 'sharp';

export async function gradient(width, height) {
  const levels = (x, y) => [x * 7, y * 9, ((x >> 2) + (y >> 2)) % 2 ? 90 : 30];
  const bytes = Uint8Array.from({ length: width * height * 3 }, (_, at) =>
    levels(Math.floor(at / 3) % width, Math.floor(at / 3 / width)).at(at % 3),
  );
  const png = await sharp(bytes, { raw: { width, height, channels: 3 } })
    .png()
    .toBuffer();
  return { '@ImageFormat': 'PNG', '@ImageData': png.toString('base64') };
}

export const tensor = (shape, values, type = 'FLOAT') => ({
  '@NDArrayType': type,
  '@NDArrayShape': shape,
  '@NDArrayDataBase64': Buffer.from((type === 'FLOAT' ? Float32Array : Int32Array).from(values).buffer).toString(
    'base64',
  ),
});
export const box = (x1, x2, y1, y2, notes) => ({ '@x1': x1, '@x2': x2, '@y1': y1, '@y2': y2, ...notes });
export const point = (x, y, notes) => ({ '@Coords': [x, y], ...notes });
const pairs = (numbers) => numbers.flatMap((x, index) => (index % 2 ? [] : [[x, numbers[index + 1]]]));
export const fixed = (...numbers) => pairs(numbers).map((coords) => ({ coords }));
export const sent = (...numbers) => pairs(numbers).map(([x, y]) => point(x, y));

const [image, square] = [await gradient(32, 20), await gradient(16, 16)];
const cat = box(0.1, 0.45, 0.21, 0.72, { label: 'cat', probability: 0.75 });
const dog = { '@cx': 0.71, '@cy': 0.52, '@h': 0.41, '@w': 0.22, label: 'dog', probability: 0.5 };
const boxes = [cat, dog];
const imageToNDArrayConfig = { width: 9, height: 9 };
const slanted = [0.11, 0.12, 0.83, 0.21, 0.17, 0.91, 0.93, 0.78];
const level = [3.5, 2.5, 27.5, 2.5, 3.5, 17.5, 27.5, 17.5];

const ssd = {
  detection_boxes: tensor([1, 3, 4], [0.1, 0.2, 0.5, 0.4, 0, 0, 1, 1, 0.5, 0.25, 0.75, 1.125]),
  detection_scores: tensor([1, 3], [0.5, 0.49, 0.9]),
  detection_classes: tensor([1, 3], [2, 1, 1]),
  other: 'kept',
};
/** Two priors and two classes on 2 rows of 3 cells, with boxes too small to overlap. */
const gridValue = (channel, cell) => {
  const [prior, field] = [Math.floor(channel / 7), channel % 7];
  const score = ((cell * 5 + prior * 3) % 7) / 7;
  return [0.25 + prior / 2, 0.4, 0.3, 0.2, score, 0.15 * cell, 1 - 0.15 * cell][field];
};
const grid = (valueAt) => Array.from({ length: 84 }, (_, at) => valueAt(at));
const nchw = tensor(
  [1, 14, 2, 3],
  grid((at) => gridValue(Math.floor(at / 6), at % 6)),
);
const nhwc = tensor(
  [1, 2, 3, 14],
  grid((at) => gridValue(at % 14, Math.floor(at / 14))),
);
const classes = (height, width) =>
  tensor(
    [1, height, width],
    Array.from({ length: height * width }, (_, at) => Math.floor(((at % width) * 5) / width) * Number(at > width * 2)),
    'INT32',
  );

const step = (type, settings) => ({ '@type': type, ...settings });
const cases = (type, rows, { levels = 0, ...drawn } = {}) =>
  rows.map(([settings, ...requests], index) => ({
    name: `${type} ${index + 1}`,
    steps: [step(type, settings)],
    requests,
    levels,
    ...drawn,
  }));

export const CASES = [
  ...cases('SSD_TO_BBOX', [
    [{}, ssd],
    [{ classLabels: ['cat', 'dog'], threshold: 0.2, outputName: 'found', keepOtherValues: false }, ssd],
    [{ classLabels: [], scale: 1.5, aspectRatio: 2 }, ssd],
    [{ threshold: 0.99 }, ssd],
  ]),
  ...cases('YOLO_BBOX', [
    [{ numClasses: 2 }, { nchw }],
    [
      {
        classLabels: ['cat', 'dog'],
        nchw: false,
        threshold: 0.3,
        input: 'nhwc',
        output: 'found',
        keepOtherValues: false,
      },
      { nchw, nhwc },
    ],
  ]),
  ...cases('BOUNDING_BOX_FILTER', [
    [{ classesToKeep: ['dog'] }, { ...ssd, input: boxes }],
    [
      { classesToKeep: ['cat', 'bird'], inputName: 'boxes', outputName: 'cats', keepOtherValues: false },
      { boxes, other: 1 },
    ],
  ]),
  ...cases('BOUNDING_BOX_TO_POINT', [
    [{}, { boxes, other: 1 }],
    ...['TOP_LEFT', 'TOP_RIGHT', 'BOTTOM_LEFT', 'BOTTOM_RIGHT'].map((method) => [
      { method, bboxName: 'dog', outputName: 'corner', keepOtherFields: false },
      { cat, dog },
    ]),
  ]),
  ...cases('RELATIVE_TO_ABSOLUTE', [
    [
      { imageH: 200, imageW: 300 },
      { boxes, cat, pixels: box(5, 9, 6, 8), spot: point(0.25, 0.5, { label: 'nose' }), spots: sent(0.5, 0.1, 7, 9) },
    ],
    [
      { imageName: 'image', toConvert: ['boxes', 'spot'], imageToNDArrayConfig },
      { image, boxes, cat, spot: point(0.25, 0.5) },
    ],
    [{ imageH: 201, imageW: 100, imageToNDArrayConfig }, { cat }],
  ]),
  ...cases('IMAGE_RESIZE', [
    [
      { width: 11, height: 13 },
      { image, several: [image, square] },
    ],
    [
      { width: 45, inputNames: ['image'] },
      { image, square },
    ],
    [{ height: 7 }, { image }],
    [{ width: 9, height: 12, aspectRatioHandling: 'CENTER_CROP' }, { image }],
    [{ width: 13, height: 11, aspectRatioHandling: 'PAD' }, { image }],
  ]),
  ...cases('IMAGE_CROP', [
    [{ cropBox: { x1: 0.1, x2: 0.6, y1: 0.2, y2: 0.9 } }, { image, other: 1 }],
    [{ cropPoints: fixed(2, 3, 11, 9), coordsArePixels: true }, { several: [image, square] }],
    [
      { cropName: 'dog', imageName: 'image' },
      { image, square, dog },
    ],
    [
      { cropName: 'corners', coordsArePixels: true },
      { image, corners: sent(-3, -2, 9, 10) },
    ],
  ]),
  ...cases('EXTRACT_BOUNDING_BOX', [
    [{}, { image, boxes, other: 1 }],
    [
      { bboxName: 'dog', outputName: 'face', aspectRatio: 1.5, keepOtherFields: false },
      { image, cat, dog },
    ],
    [
      { resizeH: 12, resizeW: 12, imageToNDArrayConfig },
      { image, boxes },
    ],
  ]),
  ...cases('GRAY_SCALE', [[{}, { image, other: 1 }]]),
  ...cases('CROP_GRID', [
    [
      { gridX: 3, gridY: 2, boundingBoxName: 'cells' },
      { image, corners: sent(...slanted) },
    ],
    [
      { gridX: 2, gridY: 2, pointsName: 'corners', aspectRatio: 0.5, boundingBoxName: 'cells', keepOtherFields: true },
      { image, corners: sent(...slanted) },
    ],
  ]),
  ...cases('CROP_FIXED_GRID', [
    [{ gridX: 2, gridY: 3, points: fixed(...level), coordsArePixels: true, outputName: 'cells' }, { image }],
  ]),
  // OpenCV rounds places to a 32nd of a pixel.
  ...cases(
    'PERSPECTIVE_TRANSFORM',
    [
      [{ sourcePoints: fixed(4, 3, 27, 5, 2, 17, 30, 15) }, { image, spots: sent(9, 9, 20, 7), cat: box(5, 9, 6, 10) }],
      [
        { sourcePointsName: 'corners', targetPoints: fixed(0, 0, 20, 0, 0, 12, 20, 12), referenceImage: 'image' },
        { image, corners: sent(4, 3, 27, 4, 3, 17, 29, 16), spot: point(9, 9, { label: 'nose' }) },
      ],
    ],
    { levels: 6 },
  ),
  ...cases(
    'DRAW_SEGMENTATION',
    [
      [{ segmentArray: 'classes', classColors: ['red', 'rgb(1,2,3)'] }, { classes: classes(6, 10) }],
      [
        { segmentArray: 'classes', image: 'image', backgroundClass: 0, outputName: 'drawn' },
        { image, classes: classes(20, 32) },
      ],
      [
        { segmentArray: 'classes', image: 'image', backgroundClass: 0, opacity: 0.75, imageToNDArrayConfig },
        { image, classes: classes(9, 9) },
      ],
    ],
    { levels: 1 },
  ),
  ...cases(
    'DRAW_HEATMAP',
    [
      [{ points: ['spots'], width: 40, height: 30 }, { spots: sent(0.25, 0.5, 0.9, 0.1) }],
      [
        { points: ['spots'], image: 'image', radius: 2 },
        { image, spots: sent(0.25, 0.5, 30, 2) },
        { image, spots: sent(0.6, 0.6) },
      ],
      [
        {
          points: ['spot'],
          image: 'image',
          radius: 3,
          fadingFactor: 0.25,
          opacity: 0.75,
          keepOtherValues: false,
          outputName: 'heat',
          imageToNDArrayConfig,
        },
        { image, spot: point(0.1, 0.5) },
        { image, spot: point(0.9, 0.9) },
      ],
    ],
    { levels: 2 },
  ),
  ...cases(
    'DRAW_BOUNDING_BOX',
    [
      [{ bboxName: 'boxes' }, { image, boxes, other: 1 }],
      [
        { bboxName: 'boxes', classColors: { dog: 'red' }, color: 'rgb(255,255,255)', lineThickness: 2 },
        { image, boxes },
      ],
      [
        { imageToNDArrayConfig, drawCropRegion: true },
        { image, cat },
      ],
    ],
    { isDrawn: true },
  ),
  ...cases(
    'DRAW_FIXED_GRID',
    [
      [
        { gridX: 3, gridY: 2, points: fixed(...level), coordsArePixels: true },
        { image, other: 1 },
      ],
    ],
    { isDrawn: true },
  ),
  ...cases(
    'DRAW_GRID',
    [
      [
        { gridX: 2, gridY: 2, borderColor: 'yellow', gridColor: 'white', borderThickness: 2, gridThickness: 1 },
        { image, corners: sent(...slanted) },
      ],
    ],
    { isDrawn: true, pixels: 6 },
  ),
  ...cases(
    'DRAW_POINTS',
    [
      [{ points: ['spot'], width: 30, height: 20 }, { spot: point(0.5, 0.5) }],
      [
        { points: ['spots', 'nose'], image: 'image', radius: 3, noClassColor: 'white', classColors: { nose: 'red' } },
        { image, spots: sent(0.2, 0.3, 25, 14), nose: point(0.5, 0.5, { label: 'nose' }) },
      ],
    ],
    { isDrawn: true },
  ),
  ...cases(
    'DRAW_FACE_KEY_POINTS',
    [
      [
        { image: 'image', landmarkArray: 'marks', pointSize: 2, imageToNDArrayConfig },
        { image, img_bbox: [box(0.06, 0.93, 0.07, 0.92), dog], marks: tensor([1, 4], [0.3, 0.3, 0.7, 0.6]) },
      ],
    ],
    { isDrawn: true, pixels: 6 },
  ),
];
