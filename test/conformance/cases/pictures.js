import { expect } from 'chai';
import { DECODE, digestOf, PIXEL_STEPS } from '../helpers.js';

const BOX = { x: 0, y: 0, width: 4, height: 4 };
const POINTS = [
  [10, 10],
  [30, 10],
  [20, 20],
  [12, 30],
  [28, 30],
].map(([x, y]) => ({ x, y }));

export const pictureCases = {
  async 'decode, resize, crop and warp give the same bytes as in Node'({ create, url, reference }) {
    const pipeline = await create(PIXEL_STEPS.config);
    for (const photo of PIXEL_STEPS.photos) {
      const outputs = await pipeline.run({ image: url(photo), ...PIXEL_STEPS.inputs });
      expect(await digestOf(outputs), photo).to.deep.equal(reference.pixels[photo]);
    }
  },

  async 'an optional picture may be given or left out'({ create, url }) {
    const pipeline = await create({ inputs: { 'image?': 'image' }, steps: {}, outputs: { width: 'image.width' } });
    expect([await pipeline.run({ image: url('portrait.png') }), await pipeline.run({})]).to.deep.equal([
      { width: 160 },
      { width: null },
    ]);
  },

  async 'P17: white shows through what is transparent'({ create, url }) {
    const pipeline = await create(DECODE);
    const fromFile = (await pipeline.run({ image: url('portrait-transparent.png') })).image;
    const raw = { width: 2, height: 1, data: new Uint8ClampedArray([0, 255, 0, 0, 200, 100, 50, 128]) };
    const fromPixels = (await pipeline.run({ image: raw })).image;
    const halfClear = (3 * fromFile.width + 3) * 4;
    const expected = [255, 255, 255, 255, 227, 177, 152, 255];
    expect([...fromPixels.data]).to.deep.equal(expected);
    // A canvas keeps its pixels premultiplied, which rounds them.
    const found = [...fromFile.data.subarray(0, 4), ...fromFile.data.subarray(halfClear, halfClear + 4)];
    for (const [index, value] of found.entries()) expect(value).to.be.closeTo(expected[index], 1);
    expect([...raw.data]).to.deep.equal([0, 255, 0, 0, 200, 100, 50, 128]);
  },

  async 'P12: bytes, a subarray of them, a Blob and a URL give one picture, twice'({ create, url, bytes }) {
    const pipeline = await create(DECODE);
    const file = await bytes('portrait.png');
    const padded = new Uint8Array([1, 2, 3, ...file, 4]);
    const expected = await digestOf(await pipeline.run({ image: new URL(url('portrait.png')) }));
    for (const image of [file, file.buffer, padded.subarray(3, -1), new Blob([file])].flatMap((each) => [each, each])) {
      expect(await digestOf(await pipeline.run({ image }))).to.deep.equal(expected);
    }
    expect(file).to.deep.equal(await bytes('portrait.png'));
  },

  async 'P18: HEIC, an empty file, half a picture and text each say what they are'({
    create,
    bytes,
    url,
    origin,
    expectError,
  }) {
    const pipeline = await create(DECODE);
    const refuses = (image, ...parts) =>
      expectError(pipeline.run({ image }), 'invalid-image', 'input "image"', ...parts);
    await refuses(await bytes('photo.heic'), 'HEIC');
    await refuses(new Uint8Array(), 'empty');
    await refuses(await bytes('half.jpg'), 'JPEG', 'cut off');
    await refuses(await bytes('half.png'), 'PNG', 'cut off');
    await refuses(new Blob(['Dear diary']), 'not a picture');
    await refuses(new Blob(['<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>']), 'SVG');
    await refuses(`${origin}/test/conformance/page.html`, 'HTML');
    await refuses({ width: 2, height: 2, data: new Uint8Array(5) }, '2×2');
    await refuses(42, 'not a picture');
    await expectError(pipeline.run({ image: url('missing.png') }), 'download-failed', 'missing.png', '404');
  },

  async 'a header that claims 900 megapixels is refused before decoding'({ create, bytes, expectError }) {
    const image = await bytes('group.jpg');
    const frame = image.findIndex((byte, i) => byte === 0xff && image[i + 1] === 0xc0);
    image.set([0x75, 0x30, 0x75, 0x30], frame + 5);
    await expectError((await create(DECODE)).run({ image }), 'invalid-image', '30000×30000', '100 megapixels');
  },

  async 'P20: zero-width, outside and NaN boxes are left out, and the good one comes back'({ create, url, worker }) {
    const pipeline = await create(
      {
        inputs: { image: 'image', found: 'json' },
        models: { means: url('means.onnx') },
        steps: {
          detect: { use: 'test.detect', in: { found: 'found' } },
          each: {
            forEach: 'detect.found',
            steps: {
              aligned: { use: 'faces.align', in: { image: 'image', landmarks: 'item.landmarks' } },
              crop: { use: 'image.crop', in: { image: 'image', box: 'item.box' } },
              pixels: { use: 'image.toTensor', with: { model: 'means', scale: 1 }, in: { image: 'crop.image' } },
              net: { use: 'model.run', with: { model: 'means' }, in: { input: 'pixels.tensor' } },
            },
            outputs: { box: 'item.box', means: 'net.means' },
          },
        },
        outputs: { items: 'each' },
      },
      { worker },
    );
    const badBoxes = [{ width: 0 }, { x: 5000 }, { y: -10 }, { x: Number.NaN }, { height: -3 }, { width: Infinity }];
    const found = [
      ...badBoxes.map((change) => ({ box: { ...BOX, ...change }, landmarks: POINTS })),
      { box: BOX, landmarks: POINTS },
      { box: BOX, landmarks: POINTS.map(() => ({ x: 1, y: 1 })) },
      { box: BOX, landmarks: POINTS.map(({ y }) => ({ x: Number.NaN, y })) },
    ];
    const { items } = await pipeline.run({ image: url('blank.png'), found });
    expect(items.map(({ box, means }) => [box, [...means.data]])).to.deep.equal([[BOX, [0x80, 0x90, 0xa0]]]);
  },
};
