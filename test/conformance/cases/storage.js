import { expect } from 'chai';

const isPage = typeof document !== 'undefined';
const filled = (width, height, pixel) => ({
  width,
  height,
  data: Uint8ClampedArray.from({ length: width * height * 4 }, (_, i) => pixel[i % 4]),
});

async function greyJpeg(width, height) {
  if (!isPage) {
    const { default: sharp } = await import('sharp');
    return sharp({ create: { width, height, channels: 3, background: '#808080' } })
      .jpeg()
      .toBuffer();
  }
  const canvas = new OffscreenCanvas(width, height);
  Object.assign(canvas.getContext('2d'), { fillStyle: '#808080' }).fillRect(0, 0, width, height);
  return canvas.convertToBlob({ type: 'image/jpeg' });
}

export const storageCases = {
  async "a user's step takes an image where it is, and other steps and the caller get plain data"({
    create,
    url,
    worker,
  }) {
    const pipeline = await create(
      {
        inputs: { image: 'image' },
        models: { net: url('means.onnx') },
        steps: {
          inverted: { use: 'test.invert', in: { image: 'image' } },
          kept: { use: 'test.keep', in: { image: 'inverted.image' } },
          pixels: { use: 'image.toTensor', with: { model: 'net', scale: 1 }, in: { image: 'inverted.image' } },
          net: { use: 'model.run', with: { model: 'net' }, in: { input: 'pixels.tensor' } },
        },
        outputs: { inverted: 'inverted', previous: 'kept.previous', means: 'net.means' },
      },
      { worker },
    );
    const location = isPage && pipeline.backend.name === 'webgpu' ? 'gpu' : 'memory';
    const first = await pipeline.run({ image: filled(6, 4, [10, 20, 30, 255]) });
    expect(first.inverted).to.deep.equal({ image: filled(6, 4, [245, 235, 225, 255]), location, freed: 0 });
    expect([...first.means.data].map(Math.round)).to.deep.equal([245, 235, 225]);
    const second = await pipeline.run({ image: filled(6, 4, [1, 2, 3, 255]) });
    expect([second.previous, second.inverted.freed]).to.deep.equal([[245, 235, 225, 255], 1]);
  },

  async "a user's step may take a large JPEG reduced, and what it passes on is whole"({ create, worker }) {
    const pipeline = await create(
      {
        inputs: { image: 'image' },
        steps: {
          reduced: { use: 'test.reduce', in: { image: 'image' } },
          corner: { use: 'image.resize', with: { size: 1, filter: 'nearest' }, in: { image: 'reduced.image' } },
        },
        outputs: { widths: 'reduced.widths', image: 'reduced.image', corner: 'corner.image' },
      },
      { worker },
    );
    const { widths, image, corner } = await pipeline.run({ image: await greyJpeg(2400, 1800) });
    // Only Chromium's decoder is asked for a smaller size.
    const canReduce = !isPage || navigator.userAgent.includes('Chrome/');
    expect(widths).to.deep.equal([2400, canReduce ? 600 : 2400]);
    expect([Object.keys(image), image.data.length]).to.deep.equal([['width', 'height', 'data'], 2400 * 1800 * 4]);
    expect(corner).to.deep.equal(filled(1, 1, [128, 128, 128, 255]));
  },
};
