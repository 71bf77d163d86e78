// The pipeline of every trial, and what it must give. Each picture is one colour, which tells its number.
import { expect } from 'chai';

export const SIDE = 16;
export const colourOf = (number) => [number % 256, 255 - (number % 256), 7];

export const pixelsOf = (number) =>
  Uint8ClampedArray.from({ length: SIDE * SIDE * 4 }, (_, index) => colourOf(number)[index % 4] ?? 255);

/** `means` gives the mean of each colour. `affine` gives twice that plus one, in the background when there is a stream. */
export function configOf(models, { runOn = 'local', python } = {}) {
  const copy = python && {
    use: 'python.run',
    with: { python, code: 'y = x', inputs: { x: 'tensor' }, outputs: { y: 'tensor' } },
    in: { x: 'means.output' },
  };
  return {
    inputs: { image: 'image' },
    models,
    steps: {
      status: { use: 'chaos.status' },
      pixels: { use: 'image.toTensor', with: { model: 'means', mean: 0, scale: 1 }, in: { image: 'image' } },
      means: { use: 'model.run', with: { model: 'means' }, in: { input: 'pixels.tensor' } },
      ...(copy && { copy }),
      later: {
        defer: 'image.width',
        steps: { affine: { use: 'model.run', with: { model: 'affine' }, in: { input: 'pixels.tensor' }, runOn } },
        outputs: { y: 'affine.output' },
      },
    },
    outputs: { means: copy ? 'copy.y' : 'means.output', y: 'later.y', isLoading: 'status.isLoading' },
  };
}

const rounded = ({ data }) => Array.from(data, (value) => Math.round(value * 100) / 100);
const affineOf = (number) => colourOf(number).map((value) => 2 * value + 1);

export function expectRun({ means, y }, number) {
  expect([rounded(means), rounded(y)]).to.deep.equal([colourOf(number), affineOf(number)]);
}

/** A frame's result is for one of the pictures sent, and so is any deferred result that comes with it. */
export function expectFrame({ means, y }, sent) {
  expect(sent.map(colourOf)).to.deep.include(rounded(means));
  if (y) expect(sent.map(affineOf)).to.deep.include(rounded(y));
}
