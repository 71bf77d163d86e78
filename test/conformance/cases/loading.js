import { expect } from 'chai';
import { AFFINE_FOR_TWO, oneModel, rejectionOf, sha256, tensor } from '../helpers.js';

/** For where the engine has no part, since it loads soonest. */
const COMPILED = 'affine-compiled.onnx';

async function expectAffine(pipeline) {
  expect((await pipeline.run({ x: [[1, 2, 3]] })).y).to.deep.equal(tensor([1, 3], 3, 5, 7));
}

export const loadingCases = {
  async 'a model loads from bytes, and a config from a YAML file beside it'({ create, bytes, origin }) {
    const model = await bytes('affine.onnx');
    await expectAffine(await create(oneModel({ source: model, sha256: await sha256(model) })));
    expect(model).to.deep.equal(await bytes('affine.onnx'));
    await expectAffine(await create(new URL(`${origin}/test/conformance/pipeline.yaml`)));

    const files = { 'weights.bin': await bytes('layers/weights.bin') };
    const layers = await create(oneModel({ source: new Blob([await bytes('layers/model.json')]), files }));
    expect((await layers.run({ x: [[1, 1, 1]] })).y).to.deep.equal(tensor([1, 2], 6.5, 0));
  },

  async 'a second start needs no network, and progress says so'({ create, scripted, bytes }) {
    const config = oneModel(scripted('good,gone', AFFINE_FOR_TWO));
    const size = (await bytes(AFFINE_FOR_TWO)).length;
    for (const cached of [false, true]) {
      const events = [];
      await expectAffine(await create(config, { onProgress: (event) => events.push(event) }));
      expect(events.at(-1)).to.deep.equal({ model: 'net', file: AFFINE_FOR_TWO, loaded: size, total: size, cached });
    }
  },

  async 'P2: HTML in place of a model is an error, and is not cached'({ create, scripted, expectError }) {
    const source = scripted('html,good', COMPILED);
    await expectError(create(oneModel(source)), 'invalid-model', source, 'HTML');
    await expectAffine(await create(oneModel(source)));
  },

  async 'P3: a short and a changed download name the file and its size or hash; a dropped one is tried again'({
    create,
    scripted,
    bytes,
    expectError,
  }) {
    const cutSizeOf = async (file) => `${Math.floor((await bytes(file)).length * 0.9)} bytes`;
    const [hash, short] = [await sha256(await bytes('affine.onnx')), await cutSizeOf('affine.onnx')];
    const pinned = oneModel({ source: scripted('short,changed,dropped,good', 'affine.onnx'), sha256: hash });
    await expectError(create(pinned), 'hash-mismatch', 'affine.onnx', short, hash);
    await expectError(create(pinned), 'hash-mismatch', 'affine.onnx', hash);
    await expectAffine(await create(pinned));

    const unpinned = oneModel(scripted('short,good', COMPILED));
    await expectError(create(unpinned), 'invalid-model', COMPILED, await cutSizeOf(COMPILED));
    await expectAffine(await create(unpinned));
  },

  async 'a misspelt step, a wrong reference and a cycle are told together, before any download'({
    create,
    scripted,
    expectError,
  }) {
    const source = scripted('good,gone', 'affine.onnx');
    const softmax = (tensor) => ({ use: 'tensor.softmax', in: { tensor } });
    const config = oneModel(source);
    const steps = {
      ...config.steps,
      a: { use: 'tensor.sofmax' },
      b: softmax('nett.output'),
      c: softmax('d.tensor'),
      d: softmax('c.tensor'),
    };
    const error = await expectError(
      create({ ...config, steps }),
      'invalid-config',
      '"tensor.softmax"?',
      '"net"?',
      'c → d → c',
    );
    expect(error.problems).to.have.length(3);
    await expectError(create(config, { backend: 'webgup' }), 'invalid-options', '"webgpu"?');
    await expectError(create(config, { models: { nett: source } }), 'invalid-options', '"net"?');

    const events = [];
    await create(config, { onProgress: (event) => events.push(event) });
    expect(events.at(-1).cached).to.equal(false);
  },

  async 'P10: a load that is stopped in mid-download rejects with the reason, and the next works'({
    create,
    scripted,
  }) {
    const config = oneModel(scripted('stalled,good', COMPILED));
    const stop = new AbortController();
    const error = await rejectionOf(create(config, { signal: stop.signal, onProgress: () => stop.abort() }));
    expect(error).to.equal(stop.signal.reason);
    expect(await rejectionOf(create(config, { signal: stop.signal }))).to.equal(stop.signal.reason);
    await expectAffine(await create(config));
  },
};
