import { expect } from 'chai';
import { oneModel } from '../helpers.js';

/** Red on the left and dark green on the right. */
const IMAGE = {
  width: 8,
  height: 4,
  data: Uint8ClampedArray.from({ length: 128 }, (_, i) => (i % 32 < 16 ? [200, 0, 0, 255] : [0, 100, 0, 255])[i % 4]),
};
const half = (x) => ({ x, y: 0, width: 4, height: 4 });

const HALVES = {
  inputs: { image: 'image', boxes: 'json' },
  steps: {
    each: {
      forEach: 'boxes',
      as: 'box',
      steps: {
        cut: { use: 'image.crop', in: { image: 'image', box: 'box' } },
        pixels: {
          use: 'image.toTensor',
          with: { model: 'net', size: 4, colour: 'bgr', mean: 100, scale: 100 },
          in: { image: 'cut.image' },
        },
        net: { use: 'model.run', with: { model: 'net' }, in: { input: 'pixels.tensor' } },
      },
      outputs: { means: 'net.means' },
    },
  },
  outputs: { each: 'each' },
};

export const traceCases = {
  async 'a trace has each item of a list, and the pictures that the model saw'({ create, url, expectError }) {
    const pipeline = await create({ ...HALVES, models: { net: url('means.onnx') } });
    const inputs = { image: IMAGE, boxes: [half(0), { ...half(0), width: 0 }, half(4)] };
    let [trace, timings] = [];
    const options = { onTrace: (given) => (trace = given), onTimings: (given) => (timings = given) };
    expect(await pipeline.run(inputs, options)).to.deep.equal(await pipeline.run(inputs));
    expect(timings.models.net).to.include({ calls: 1, items: 2 });
    expect(trace.inputs.image).to.deep.equal({ kind: 'image', width: 8, height: 4, preview: IMAGE });
    const [cut, , net] = trace.steps;
    expect(cut.items.map(({ dropped }) => Boolean(dropped))).to.deep.equal([false, true, false]);
    expect(net).to.include({ step: 'each.net', use: 'model.run', count: 2 });
    expect(net.items.map(({ index }) => index)).to.deep.equal([[0], [2]]);

    const [red, green] = net.items.map(({ calls: [{ inputs }] }) => Object.values(inputs)[0]);
    expect(red).to.deep.include({ type: 'float32', shape: [1, 3, 4, 4], min: -1, max: 1, nans: 0 });
    expect(red.images.channels.map(({ mean }) => mean)).to.deep.equal([-1, -1, 1]);
    // In BGR, red is the last channel, and is drawn blue.
    expect([...red.images.previews[0].data.slice(0, 4)]).to.deep.equal([0, 0, 255, 255]);
    expect([...green.images.previews[0].data.slice(0, 4)]).to.deep.equal([0, 255, 0, 255]);
    const { first } = net.items[0].calls[0].outputs.means;
    for (const [i, mean] of [-1, -1, 1].entries()) expect(first[i]).to.be.closeTo(mean, 1e-5);

    await expectError(pipeline.run(inputs, { onTrace: true }), 'invalid-options', 'a function');
  },

  async 'a run that fails has a trace up to the failure'({ create, url, expectError }) {
    const pipeline = await create(oneModel(url('affine.onnx')));
    let [trace] = [];
    const running = pipeline.run({ x: [[1, Number.NaN]] }, { onTrace: (given) => (trace = given) });
    const { message } = await expectError(running, 'tensor-mismatch');
    expect(trace.error).to.equal(message);
    const [call] = trace.steps[0].items[0].calls;
    expect(call.error).to.contain('[1,2]');
    expect(Object.values(call.inputs)[0]).to.deep.include({ shape: [1, 2], min: 1, max: 1, nans: 1 });
  },
};
