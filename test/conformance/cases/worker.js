import { expect } from 'chai';
import { oneModel, rejectionOf, tensor } from '../helpers.js';
import { nested } from '../steps.js';

const ACT = {
  inputs: { action: 'string' },
  steps: { act: { use: 'test.act', in: { action: 'action' } } },
  outputs: { runs: 'act.runs', inWorker: 'act.inWorker' },
};

export const workerCases = {
  async "a user's step runs in the worker, and what it throws comes back with its place"({
    create,
    worker,
    expectError,
  }) {
    const pipeline = await create(ACT, { worker });
    const error = await expectError(pipeline.run({ action: 'throw' }), 'step-failed', 'step "act"', 'Out of cheese');
    expect(error.cause.stack).to.contain('steps.js');
    expect(await pipeline.run({ action: 'count' })).to.deep.equal({ runs: 1, inWorker: true });
  },

  async 'an aborted run rejects with the reason, and the step is told'({ create, worker }) {
    // With one run at a time, the second can only start once the first has seen its signal.
    const pipeline = await create(ACT, { worker, concurrency: 1 });
    const stop = new AbortController();
    const waiting = rejectionOf(pipeline.run({ action: 'wait' }, { signal: stop.signal }));
    const next = pipeline.run({ action: 'count' });
    setTimeout(() => stop.abort(), 50);
    expect((await waiting).name).to.equal('AbortError');
    expect((await next).runs).to.be.within(1, 2);
    expect(await rejectionOf(pipeline.run({ action: 'count' }, { signal: stop.signal }))).to.equal(stop.signal.reason);
  },

  async 'a step that ignores an abort does not keep its turn'({ create, worker }) {
    const pipeline = await create(ACT, { worker, concurrency: 1 });
    expect((await rejectionOf(pipeline.run({ action: 'hang' }, { signal: AbortSignal.timeout(50) }))).name).to.equal(
      'TimeoutError',
    );
    expect((await pipeline.run({ action: 'count' })).runs).to.equal(1);
  },

  async "a caller's slips each get a clear error"({ create, worker, url, expectError }) {
    const pipeline = await create({ ...ACT, outputs: { all: 'act' } }, { worker });
    await expectError(pipeline.run({ action: 'function' }), 'step-failed', 'plain data');
    await expectError(pipeline.run({ action: Promise.resolve('count') }), 'invalid-input', 'Await it');
    await expectError(pipeline.run({ action: 'count' }, { singal: 1 }), 'invalid-options', '"signal"?');
    await expectError(
      pipeline.run({ action: 'count' }, { signal: new AbortController() }),
      'invalid-options',
      'AbortSignal',
    );
    await expectError(
      create(() => ACT),
      'invalid-config',
      'Call it',
    );
    await expectError(
      create(oneModel(url('affine.onnx')), { onProgress: () => JSON.parse('{') }),
      'invalid-options',
      'onProgress',
    );
  },

  async 'a worker that exits or crashes rejects what was pending, and the next run works'({
    create,
    worker,
    url,
    expectError,
  }) {
    const model = oneModel(url('affine-compiled.onnx'));
    const config = {
      inputs: { ...model.inputs, ...ACT.inputs },
      models: model.models,
      steps: { ...model.steps, ...ACT.steps },
      outputs: { ...model.outputs, runs: 'act.runs' },
    };
    const pipeline = await create(config, { worker });
    const act = (action) => pipeline.run({ action, x: [[1, 2, 3]] });
    for (const death of ['exit', 'crash']) {
      await Promise.all([act('hang'), act(death)].map((pending) => expectError(pending, 'worker-failed')));
      const results = await Promise.all([act('count'), act('count')]);
      expect(results).to.deep.equal([1, 2].map((runs) => ({ y: tensor([1, 3], 3, 5, 7), runs })));
    }
  },

  async 'a value too deep for one thread to read is an error, in either direction'({ create, worker }) {
    const steps = { nest: { use: 'test.nest', in: { depth: 'depth' } } };
    const config = { inputs: { depth: 'number', 'given?': 'json' }, steps, outputs: { value: 'nest.value' } };
    const pipeline = await create(config, { worker });
    const codeOf = (inputs) =>
      pipeline.run(inputs).then(
        () => 'none',
        ({ code }) => code,
      );
    for (const inputsOf of [(depth) => ({ depth }), (depth) => ({ depth: 0, given: nested(depth) })]) {
      let code = 'none';
      for (let depth = 200; code === 'none' && depth < 1e6; depth *= 1.3) code = await codeOf(inputsOf(depth));
      expect(code).to.be.oneOf(['worker-failed', 'step-failed', 'invalid-input']);
      expect(await pipeline.run({ depth: 2 })).to.deep.equal({ value: [[0]] });
    }
  },

  async 'dispose rejects pending and later runs, and may be called twice'({ create, worker, expectError }) {
    const pipeline = await create(ACT, { worker });
    const pending = expectError(pipeline.run({ action: 'hang' }), 'disposed');
    await pipeline.run({ action: 'count' });
    const unsent = expectError(pipeline.run({ action: 'count' }), 'disposed');
    await Promise.all([pipeline.dispose(), pipeline.dispose(), pending, unsent]);
    await expectError(pipeline.run({ action: 'count' }), 'disposed');
  },
};
