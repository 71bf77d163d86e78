import { expect } from 'chai';

export const tensor = (shape, ...values) => ({ type: 'float32', shape, data: new Float32Array(values) });

/** A config that gives one model's only output. */
export function oneModel(model) {
  return {
    inputs: { x: 'tensor' },
    models: { net: model },
    steps: { net: { use: 'model.run', with: { model: 'net' }, in: { input: 'x' } } },
    outputs: { y: 'net.output' },
  };
}

const isWebKit = /AppleWebKit(?!.*Chrome)/.test(globalThis.navigator?.userAgent);
/** For two pipelines at once. JavaScriptCore crashes now and then if both have ONNX Runtime. */
export const AFFINE_FOR_TWO = isWebKit ? 'affine-compiled.onnx' : 'affine.onnx';

/** A config that gives the decoded picture. */
export const DECODE = { inputs: { image: 'image' }, steps: {}, outputs: { image: 'image' } };

/** Every way to move pixels, and photos that decode exactly. */
export const PIXEL_STEPS = {
  photos: ['portrait.png', 'portrait-grey.png', 'portrait-palette.png', 'portrait-16-bit.png', 'portrait-p3.png'],
  inputs: { box: { x: 10.4, y: -5, width: 90, height: 70.7 }, matrix: [0.8, -0.3, 20, 0.3, 0.8, -15] },
  config: {
    inputs: {
      image: 'image',
      box: { x: 'number', y: 'number', width: 'number', height: 'number' },
      matrix: 'number[]',
    },
    steps: {
      stretch: { use: 'image.toTensor', with: { size: [200, 51], colour: 'bgr' }, in: { image: 'image' } },
      contain: {
        use: 'image.toTensor',
        with: { size: 64, resize: 'contain', filter: 'triangle', layout: 'nhwc', scale: 255 },
        in: { image: 'image' },
      },
      cover: {
        use: 'image.toTensor',
        with: { size: 48, resize: 'cover', filter: 'bicubic', mean: [1, 2, 3], scale: 58 },
        in: { image: 'image' },
      },
      crop: { use: 'image.crop', in: { image: 'image', box: 'box' } },
      warp: { use: 'image.warp', with: { size: 100 }, in: { image: 'image', matrix: 'matrix' } },
    },
    outputs: {
      stretch: 'stretch.tensor',
      contain: 'contain.tensor',
      cover: 'cover.tensor',
      crop: 'crop.image',
      warp: 'warp.image',
    },
  },
};

export async function sha256(bytes) {
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

export async function digestOf(outputs) {
  return Object.fromEntries(
    await Promise.all(Object.entries(outputs).map(async ([name, { data }]) => [name, await sha256(data)])),
  );
}

export function cosine(a, b) {
  const dot = (u, v) => u.reduce((sum, value, i) => sum + value * v[i], 0);
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
}

export function expectSameFaces(found, expected, { pixels, similarity }, message) {
  expect(expected, message).not.to.have.length(0);
  expect(found, message).to.have.length(expected.length);
  for (const [index, face] of found.entries()) {
    const { box, embedding } = expected[index];
    for (const key of Object.keys(box)) expect(face.box[key], `${message}: box.${key}`).to.be.closeTo(box[key], pixels);
    expect(cosine(face.embedding, embedding), `${message}: cosine`).to.be.at.least(similarity);
  }
}

export function rejectionOf(promise) {
  return promise.then(
    () => expect.fail('It should have rejected.'),
    (error) => error,
  );
}

/** Polls until the condition holds. The test's own timeout ends a wait that never would. */
export async function until(holds) {
  while (!(await holds())) await new Promise((resolve) => setTimeout(resolve, 5));
}
