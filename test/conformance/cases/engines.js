import { expect } from 'chai';
import { AFFINE_FOR_TWO, oneModel, tensor } from '../helpers.js';

const run = (model, input) => ({ use: 'model.run', with: { model }, in: { input } });

export const engineCases = {
  async 'one pipeline mixes ONNX with TensorFlow.js graph and layers models'({ create, url, backend }) {
    const pipeline = await create({
      inputs: { x: 'tensor' },
      models: { affine: url('affine.onnx'), graph: url('graph/model.json'), layers: url('layers/model.json') },
      steps: { affine: run('affine', 'x'), graph: run('graph', 'affine.y'), layers: run('layers', 'affine.y') },
      outputs: { affine: 'affine.y', graph: 'graph.result', layers: 'layers.output' },
    });
    const outputs = await pipeline.run({ x: tensor([2, 3], 1, 2, 3, 0, 0, 10) });
    const dense = tensor([2, 2], 34.5, 0, 66.5, 10);
    expect(outputs).to.deep.equal({ affine: tensor([2, 3], 3, 5, 7, 1, 1, 21), graph: dense, layers: dense });

    const { name, models } = pipeline.backend;
    expect([name, models.affine.name]).to.deep.equal([backend, backend]);
    expect(models.graph).to.include({ engine: 'tfjs', name: backend === 'cpu' ? 'wasm' : backend });
  },

  async 'forEach sends its items as one batch, and none when it is empty'({ create, url }) {
    const steps = { net: run('net', 'row') };
    const pipeline = await create({
      inputs: { rows: 'tensor[]' },
      models: { net: url('affine.onnx') },
      steps: { each: { forEach: 'rows', as: 'row', gather: 'stack', steps, outputs: { y: 'net.y' } } },
      outputs: { y: 'each.y' },
    });
    const calls = [];
    const onTimings = ({ models }) => calls.push(models.net.calls);
    const full = await pipeline.run({ rows: [[[0, 1, 2]], [[3, 4, 5]]] }, { onTimings });
    const empty = await pipeline.run({ rows: [] }, { onTimings });
    expect(full.y).to.deep.equal(tensor([2, 1, 3], 1, 3, 5, 7, 9, 11));
    expect(empty.y).to.deep.equal(tensor([0, 1, 3]));
    expect(calls).to.deep.equal([1, 0]);
  },

  async 'int64, bool, string and float16 tensors go in and out exactly'({ create, url, backend }) {
    const values = {
      int64: new BigInt64Array([2n ** 53n + 1n, -1n]),
      bool: new Uint8Array([1, 0]),
      // The WebGPU build has no kernels for strings, and a software adapter has no halves.
      ...(backend !== 'webgpu' && { string: ['naïve', ''], float16: new Float32Array([0.5, -65504]) }),
    };
    const each = (make) => Object.fromEntries(Object.keys(values).map((type) => [type, make(type)]));
    const pipeline = await create({
      inputs: { given: each(() => 'tensor') },
      models: each((type) => url(`echo-${type}.onnx`)),
      steps: each((type) => run(type, `given.${type}`)),
      outputs: each((type) => `${type}.y`),
    });
    expect(await pipeline.run({ given: values })).to.deep.equal(
      each((type) => ({ type, shape: [2], data: values[type] })),
    );
  },

  async 'a tensor of the wrong shape names the input and both shapes'({ create, url, expectError }) {
    const pipeline = await create(oneModel(url('affine.onnx')));
    await expectError(pipeline.run({ x: [[1, 2, 3, 4]] }), 'tensor-mismatch', 'step "net"', '"x"', '[?,3]', '[1,4]');
    await expectError(pipeline.run({ x: tensor([1, 3], 1, 2) }), 'tensor-mismatch', 'needs 3 elements');
    await expectError(pipeline.run({ y: [[1, 2, 3]] }), 'invalid-input', 'no input "y"');
    expect((await pipeline.run({ x: [[1, 2, 3]] })).y).to.deep.equal(tensor([1, 3], 3, 5, 7));
  },

  async 'P14: an int64 model takes numbers and integer arrays exactly, and refuses what is not exact'({
    create,
    url,
    expectError,
  }) {
    const pipeline = await create(oneModel(url('echo-int64.onnx')));
    for (const x of [[1, -2, 2 ** 40], Int32Array.of(7, -(2 ** 31)), BigInt64Array.of(2n ** 53n + 1n)]) {
      expect((await pipeline.run({ x })).y.data).to.deep.equal(BigInt64Array.from(x, BigInt));
    }
    for (const x of [[1.5], [2 ** 53 + 2]])
      await expectError(pipeline.run({ x }), 'tensor-mismatch', 'input "x"', 'float64', 'int64');
  },

  async 'P11: of twenty runs at once on two pipelines that share a model, only the invalid fifth rejects'({
    create,
    url,
  }) {
    const pipelines = await Promise.all([0, 1].map(() => create(oneModel(url(AFFINE_FOR_TWO)))));
    const results = await Promise.allSettled(
      Array.from({ length: 20 }, (_, i) => pipelines[i % 2].run({ x: i === 4 ? [[i]] : [[i, -i, 0.5]] })),
    );
    for (const [i, { value, reason }] of results.entries()) {
      if (i === 4) expect(reason.code).to.equal('tensor-mismatch');
      else expect(value.y).to.deep.equal(tensor([1, 3], 2 * i + 1, 1 - 2 * i, 2));
    }
  },

  async "P12: a subarray with an offset runs twice, and stays the caller's"({ create, url }) {
    const pipeline = await create(oneModel(url('affine.onnx')));
    const whole = new Float32Array([9, 9, 1, 2, 3, 9]);
    const x = { shape: [1, 3], data: whole.subarray(2, 5) };
    const first = await pipeline.run({ x });
    expect([...whole]).to.deep.equal([9, 9, 1, 2, 3, 9]);
    const second = pipeline.run({ x });
    whole.fill(0);
    expect([first.y, (await second).y]).to.deep.equal([tensor([1, 3], 3, 5, 7), tensor([1, 3], 3, 5, 7)]);
  },
};
