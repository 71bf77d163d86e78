import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { largestDifference, picture } from '../../../../test/oracles/vision/tools';
import { needs, PYTHON, ROOT } from '../../../../test/support/paths';
import { JavaRandom } from '../src/pixels/random';
import { first, workplace } from './steps-support';

const { open, serve } = workplace();
const tagged = (name, settings) => ({ '@class': `org.datavec.image.transform.${name}Transform`, ...settings });

const image = picture(
  Array.from({ length: 14 }, (_, y) => Array.from({ length: 21 }, (_, x) => [x * 12, y * 18, (x * y * 7) % 256])),
);

function askOpenCv(expressions) {
  const input = JSON.stringify({ ...image, data: [...image.data], expressions });
  return JSON.parse(execFileSync(PYTHON, [join(ROOT, 'packages/compat/konduit/test/steps-oracle.py')], { input }));
}

it("an IMAGE step's resize gives OpenCV's very bytes", async (context) => {
  needs(context, 'python');
  const sizes = [
    [7, 9, 3],
    [5, 4, 1],
    [33, 47, 3],
    [14, 21, 1],
    [1, 1, 3],
  ];
  const source = (channels) => (channels === 1 ? 'cv2.cvtColor(np.uint8(p), 6)' : 'np.uint8(p)');
  const expected = askOpenCv(
    sizes.map(([height, width, channels]) => `cv2.resize(${source(channels)}, (${width}, ${height}))`),
  );
  for (const [index, size] of sizes.entries()) {
    const { run } = await open(first({ type: 'IMAGE', dimensions_configs: { default: size } }));
    expect([...(await run({ image })).default.data], String(size)).toEqual(expected[index].data);
  }
});

/** A process, and the OpenCV calls that DataVec's source makes for it on a picture of 21 by 14. */
const CASES = [
  [[tagged('CropImage', { cropTop: 1, cropLeft: 2, cropBottom: 3, cropRight: 4, x: 9 })], 'p[1:-3, 2:-4]'],
  ...[-1, 0, 1].map((flipMode) => [[tagged('FlipImage', { flipMode })], `cv2.flip(p, ${flipMode})`]),
  [[{ ResizeImageTransform: { newWidth: 8, newHeight: 30 } }], 'cv2.resize(p, (8, 30))'],
  [[tagged('ScaleImage', { dx: 3.5, dy: -2 })], 'cv2.resize(p, (25, 12))'],
  [[tagged('RotateImage', { centerx: 1, centery: -2, angle: 30, scale: 0.25 })], 'rotate(p, 11, 5, 30, 1.25)'],
  [[tagged('WarpImage', { deltas: [1, 2, -3, 1, 2, -1, 0, 3] })], 'warp(p, [1, 2, -3, 1, 2, -1, 0, 3])'],
  [[tagged('BoxImage', { width: 10, height: 19 })], 'np.pad(p[:, 5:15], ((2, 3), (0, 0), (0, 0)))'],
  ...[4, 6, 7, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 52, 53, 66, 67, 68, 69, 82, 83, 84, 85].map((conversionCode) => [
    [tagged('ColorConversion', { conversionCode })],
    `cv2.cvtColor(p, ${conversionCode})`,
  ]),
  [
    [
      tagged('FlipImage', { flipMode: 1 }),
      tagged('ColorConversion', { conversionCode: 6 }),
      tagged('ColorConversion', { conversionCode: 8 }),
      tagged('ResizeImage', { newWidth: 5, newHeight: 5 }),
    ],
    'cv2.resize(cv2.cvtColor(cv2.cvtColor(cv2.flip(p, 1), 6), 8), (5, 5))',
  ],
  ...Object.entries({ 54: 40, 55: 40, 60: 52, 61: 52, 70: 66, 73: 68 }).map(([back, there]) => [
    [there, Number(back)].map((conversionCode) => tagged('ColorConversion', { conversionCode })),
    `cv2.cvtColor(cv2.cvtColor(p, ${there}), ${back})`,
  ]),
  [[tagged('EqualizeHist', { conversionCode: 6 })], 'np.dstack([cv2.equalizeHist(np.uint8(p[:, :, 0])), p[:, :, 1:]])'],
  [
    [tagged('CropImage', { cropTop: 3 }), tagged('ColorConversion', { conversionCode: 4 }), tagged('EqualizeHist', {})],
    'np.dstack([cv2.equalizeHist(np.uint8(p[3:, :, 2])), p[3:, :, 1::-1]])',
  ],
  [[tagged('CropImage', { cropTop: 13, cropLeft: 20 }), tagged('EqualizeHist', {})], 'p[13:, 20:]'],
  // new Random(42) draws 0, 3, 8 and 4 below ten.
  [[tagged('CropImage', { cropTop: 9, cropLeft: 9, cropBottom: 9, cropRight: 9 })], 'p[0:-8, 3:-4]', 42],
];

it("DataVec's image transforms give what OpenCV gives", async (context) => {
  needs(context, 'python');
  const expected = askOpenCv(CASES.map(([, code]) => code));
  for (const [index, [transformList, code, seed = 0]] of CASES.entries()) {
    const { run } = await open(
      first({ type: 'IMAGE', image_transform_processes: { default: { transformList, seed } } }),
    );
    const { default: tensor } = await run({ image });
    expect.soft(tensor.shape, code).toEqual(expected[index].shape);
    expect.soft(largestDifference(tensor.data, expected[index].data), code).toBeLessThan(0.01);
  }
});

it.each([
  [1, [10, 20, 30]],
  [3, [30, 20, 10]],
  [10, [0.114 * 10 + 0.587 * 20 + 0.299 * 30]],
  [11, [0.299 * 10 + 0.587 * 20 + 0.114 * 30]],
])("the conversion %i drops a tensor's alpha", async (conversionCode, expected) => {
  const transformList = [tagged('ColorConversion', { conversionCode })];
  const send = await serve(first({ type: 'IMAGE', image_transform_processes: { default: { transformList } } }));
  const [[{ data }]] = await send([[{ type: 'uint8', shape: [1, 4, 1, 1], data: Uint8Array.of(10, 20, 30, 99) }]]);
  expect(largestDifference(data, expected)).toBeLessThan(1e-4);
});

it.each([
  [tagged('RandomCrop', { outputHeight: 4, outputWidth: 4 }), /at random, for training.*BoxImageTransform/s],
  [tagged('PipelineImage', {}), /at random, for training/],
  [tagged('ColorConversion', { conversionCode: 50 }), /needs pixels from 0 to 1/],
])('%j is refused with the reason', async (transform, reason) => {
  const config = first({ type: 'IMAGE', image_transform_processes: { default: { transformList: [transform] } } });
  await expect(open(config)).rejects.toThrow(reason);
});

it('a tensor of many channels is not enlarged', async () => {
  const transformList = [tagged('ResizeImage', { newWidth: 1000, newHeight: 1000 })];
  const send = await serve(first({ type: 'IMAGE', image_transform_processes: { default: { transformList } } }));
  const zeros = (shape) => [[{ type: 'uint8', shape, data: new Uint8Array(5000) }]];
  await expect(send(zeros([1, 5000, 1, 1]))).rejects.toThrow('with up to 4 channels');
});

it('draws what java.util.Random draws', () => {
  const [floats, powers] = [new JavaRandom(42), new JavaRandom(-7)];
  expect([floats.nextFloat(), floats.nextFloat()]).toEqual([0.7275637, 0.054665208].map(Math.fround));
  expect([4, 4, 4, 1024].map((bound) => powers.nextInt(bound))).toEqual([1, 3, 2, 968]);
});
