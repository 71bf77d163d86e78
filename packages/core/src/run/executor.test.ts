import { setImmediate as nextTask } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { describe, expect, test, vi } from 'vitest';
import { defineStep, drop, loadPlan, plan } from '../index';
import { ITEMS_AT_ONCE } from './run-step';

const tensor = (shape, values) => ({ type: 'float32', shape, data: Float32Array.from(values) });
const range = (length) => Array.from({ length }, (_, i) => i);
const step = (name, run, more = {}) =>
  defineStep({ name, inputs: { 'a?': 'json', 'b?': 'json' }, outputs: { value: 'json' }, run, ...more });

function deferred() {
  const result = {};
  result.promise = new Promise((resolve) => Object.assign(result, { resolve }));
  return result;
}

const untilAborted = (signal) =>
  new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));

/** y = [x, 10x]. */
function fakeModel(more = {}) {
  return {
    name: 'm',
    batched: true,
    inputs: [{ name: 'x', type: 'float32', shape: [null, 1] }],
    outputs: [{ name: 'y', type: 'float32', shape: [null, 2] }],
    run: vi.fn(async ({ x }) => ({
      y: tensor(
        [x.shape[0], 2],
        [...x.data].flatMap((v) => [v, 10 * v]),
      ),
    })),
    dispose: vi.fn(async () => {}),
    ...more,
  };
}

const add = step('add', ({ a, b = 0 }) => ({ value: a + b }), { inputs: { a: 'number', 'b?': 'number' } });
const usesModel = { models: { model: {} }, outputs: { value: 'tensor' } };
const infer = step(
  'infer',
  async ({ a }, { models }) => ({ value: (await models.model.run({ x: tensor([1, 1], [a]) })).y }),
  {
    ...usesModel,
    shapes: () => ({ value: { type: 'float32', shape: [1, 2] } }),
  },
);

function load(config, { own = [], model = fakeModel(), ...options } = {}) {
  const value = { inputs: { x: 'json', 'y?': 'json' }, models: { m: 'm.onnx', n: 'n.onnx' }, outputs: {}, ...config };
  return loadPlan(plan({ value }, [add, infer, ...own]), { openModel: async () => model, nextTask, ...options });
}
const outputsOf = async (config, inputs, options) => (await (await load(config, options)).run(inputs)).outputs;

describe('forEach', () => {
  const inferEach = (list, more) => ({
    forEach: list,
    steps: { r: { use: 'infer', with: { model: 'm' }, in: { a: 'item' } } },
    outputs: { y: 'r.value' },
    ...more,
  });
  const stacked = { steps: { g: inferEach('x', { gather: 'stack' }) }, outputs: { y: 'g.y' } };

  test('nested lists share one batch, and come back in their own places', async () => {
    const model = fakeModel();
    const outer = {
      forEach: 'x',
      as: 'row',
      steps: { g: inferEach('row', { gather: 'stack' }) },
      outputs: { y: 'g.y' },
    };
    const pipeline = await load({ steps: { outer }, outputs: { rows: 'outer' } }, { model });
    const { outputs, timings } = await pipeline.run({ x: [[1, 2], [], [3]] });
    expect(outputs.rows).toEqual([
      { y: tensor([2, 1, 2], [1, 10, 2, 20]) },
      { y: tensor([0, 1, 2], []) },
      { y: tensor([1, 1, 2], [3, 30]) },
    ]);
    expect(model.run).toHaveBeenCalledOnce();
    expect(timings).toEqual({
      steps: { 'outer.g.r': { items: 3, ms: expect.any(Number) } },
      models: { m: { calls: 1, items: 3, ms: expect.any(Number) } },
    });
  });

  test.each([
    [true, [ITEMS_AT_ONCE, 2]],
    [false, Array(ITEMS_AT_ONCE + 2).fill(1)],
  ])('a long list, on a model whose batched is %s', async (batched, sizes) => {
    const [model, x] = [fakeModel({ batched }), range(ITEMS_AT_ONCE + 2)];
    const { y } = await outputsOf(stacked, { x }, { model });
    expect([...y.data]).toEqual(x.flatMap((v) => [v, 10 * v]));
    expect(model.run.mock.calls.map(([inputs]) => inputs.x.shape[0])).toEqual(sizes);
  });

  test('an empty list calls no model', async () => {
    const model = fakeModel();
    const config = { steps: { list: inferEach('x'), ...stacked.steps }, outputs: { list: 'list', y: 'g.y' } };
    expect(await outputsOf(config, { x: [] }, { model })).toEqual({ list: [], y: tensor([0, 1, 2], []) });
    expect(model.run).not.toHaveBeenCalled();
  });

  test.each([
    [{ type: 'int64', shape: [2, 1], data: BigInt64Array.of(1n, 2n ** 53n + 1n) }],
    [{ type: 'string', shape: [2, 2], data: ['a', 'b', 'c', 'd'] }],
    [{ type: 'int32', shape: [0, 4, 5], data: new Int32Array() }],
  ])("splitting and stacking gives back an input's $type $shape", async (x) => {
    const g = { forEach: 'x', gather: 'stack', steps: {}, outputs: { y: 'item' } };
    expect(await outputsOf({ inputs: { x: 'tensor' }, steps: { g }, outputs: { y: 'g.y' } }, { x })).toEqual({ y: x });
  });

  test('an empty tensor passes its other dimensions through the steps', async () => {
    const same = step('same', ({ a }) => ({ value: a }), { shapes: ({ a }) => ({ value: a }) });
    const g = {
      forEach: 'x',
      gather: 'stack',
      steps: { s: { use: 'same', in: { a: 'item' } } },
      outputs: { y: 's.value' },
    };
    const x = tensor([0, 4, 5], []);
    expect(await outputsOf({ steps: { g }, outputs: { y: 'g.y' } }, { x }, { own: [same] })).toEqual({ y: x });
  });

  test('uneven tensors do not stack', async () => {
    const g = { forEach: 'x', gather: 'stack', steps: {}, outputs: { y: 'item' } };
    await expect(outputsOf({ steps: { g } }, { x: [tensor([1], [1]), tensor([2], [1, 2])] })).rejects.toThrow(
      /step "g".*item 1 is a tensor of float32 \[2], and item 0 is a tensor of float32 \[1]/,
    );
  });

  test('a first dimension that is no batch names the setting', async () => {
    const model = fakeModel({ run: async () => ({ y: tensor([1, 2], [0, 0]) }) });
    await expect(outputsOf(stacked, { x: [1, 2] }, { model })).rejects.toThrow('"batch: false"');
  });

  test('a dropped item is left out, and fails a run that has no list', async () => {
    const own = [step('sound', ({ a }) => (a > 0 ? { value: a } : drop('It has no area.')))];
    const steps = {
      s: { use: 'sound', in: { a: 'item' } },
      r: { use: 'infer', with: { model: 'm' }, in: { a: 's.value' } },
    };
    const config = { steps: { g: { forEach: 'x', steps, outputs: { item: 'item' } } }, outputs: { g: 'g' } };
    const { outputs, timings } = await (await load(config, { own })).run({ x: [0, Number.NaN, 3, -1] });
    expect(outputs).toEqual({ g: [{ item: 3 }] });
    expect(timings.models.m.items).toBe(1);
    await expect(
      outputsOf({ steps: { s: { use: 'sound', in: { a: 'x' } } } }, { x: 0 }, { own }),
    ).rejects.toMatchObject({
      code: 'invalid-input',
      reason: 'It has no area.',
    });
  });
});

describe('when', () => {
  test.each([
    ['x', [1, 'a', [0], true], [0, '', [], false, null]],
    [{ value: 'x', equals: 0 }, [0], [1, false, '0']],
    [{ value: 'x', equals: '\u00fc' }, ['\u00fc', 'u\u0308'], ['u']],
    [{ value: 'x', above: 1, atMost: 3 }, [2, 3], [1, 4, '2', Number.NaN]],
    [{ value: 'x', atLeast: 0, below: 1 }, [0], [1, null]],
    [{ not: 'x.flag' }, [{}, { flag: false }], [{ flag: true }]],
    [{ any: ['x.0', { all: ['x.1', 'x.2'] }] }, [[1], [0, 1, 1]], [[0, 1], []]],
    ['x.constructor', [{ constructor: 1 }], [{}]],
  ])('%j', async (when, passing, failing) => {
    const pipeline = await load({ steps: { s: { use: 'add', when, in: { a: 'y' } } }, outputs: { s: 's.value' } });
    const results = await Promise.all([...passing, ...failing].map((x) => pipeline.run({ x, y: 7 })));
    expect(results.map(({ outputs }) => outputs.s)).toEqual([...passing.map(() => 7), ...failing.map(() => null)]);
  });

  test('what needs a skipped value is skipped, and an optional input goes without', async () => {
    const steps = {
      g: { when: 'x', steps: { s: { use: 'add', in: { a: 'y' } } }, outputs: { value: 's.value' } },
      needs: { use: 'add', in: { a: 'g.value' } },
      may: { use: 'add', in: { a: 'y', b: 'g.value' } },
      each: { forEach: 'g.value', steps: {}, outputs: {} },
    };
    const pipeline = await load({ steps, outputs: { g: 'g', needs: 'needs', may: 'may.value', each: 'each' } });
    const { outputs, timings } = await pipeline.run({ x: false, y: 2 });
    expect(outputs).toEqual({ g: null, needs: null, may: 2, each: null });
    expect(timings.steps).toMatchObject({ 'g.s': { items: 0, ms: 0 }, needs: { items: 0 }, may: { items: 1 } });
  });
});

test('independent steps overlap', async () => {
  const [left, right] = [deferred(), deferred()];
  const meet = (name, mine, theirs) =>
    step(name, async () => {
      mine.resolve(name);
      return { value: await theirs.promise };
    });
  // The second waits for a step of its own first, so running level by level would hang.
  const steps = { l: { use: 'l' }, first: { use: 'add', in: { a: 'x' } }, r: { use: 'r', in: { a: 'first' } } };
  const own = [meet('l', left, right), meet('r', right, left)];
  const outputs = await outputsOf({ steps, outputs: { l: 'l.value', r: 'r.value' } }, { x: 1 }, { own });
  expect(outputs).toEqual({ l: 'r', r: 'l' });
});

test('a value is released after its last reader, and an output is kept', async () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const made = [];
  const make = step('make', () => {
    const value = {};
    made.push(new WeakRef(value));
    return { value };
  });
  const look = step('look', async () => {
    await nextTask();
    collect();
    return { value: made.map((ref) => ref.deref() !== undefined) };
  });
  const after = (name, use = 'make') => ({ use, in: { a: `${name}.value` } });
  const steps = { a: { use: 'make' }, b: after('a'), c: after('b'), d: after('c'), e: after('d', 'look') };
  const { alive } = await outputsOf({ steps, outputs: { alive: 'e.value', b: 'b' } }, { x: 1 }, { own: [make, look] });
  expect(alive).toEqual([false, true, false, true]);
});

describe('a run that fails', () => {
  const callModel = (...args) =>
    step('s', async (_, { models }) => ({ value: (await models.model.run(...args)).y }), usesModel);
  const x = tensor([1, 1], [1]);

  test.each([
    [callModel({ x: tensor([1, 2], [1, 2]) }), 'tensor-mismatch', 'takes float32 [?,1], but got float32 [1,2]'],
    [callModel({ X: x }), 'tensor-mismatch', 'Did you mean "x"?'],
    [callModel({ x }, ['Y']), 'tensor-mismatch', 'Did you mean "y"?'],
    [step('s', () => Promise.reject(7), usesModel), 'step-failed', '7.'],
    [step('s', () => ({ value: 1 }), usesModel), 'step-failed', 'result.value should be a tensor, but is 1'],
    [step('s', () => ({}), { ...usesModel, inputs: { a: 'string' } }), 'invalid-input', 'in.a should be a string'],
  ])('names the step and the cause: %#', async (failing, code, text) => {
    const config = { steps: { mine: { use: 's', with: { model: 'm' }, in: { a: 'x' } } } };
    await expect(outputsOf(config, { x: 1 }, { own: [failing] })).rejects.toMatchObject({
      code,
      where: { step: 'mine' },
      message: expect.stringContaining(text),
    });
  });

  // Vitest fails the file on an unhandled rejection.
  test('stops the steps beside it, and the next run works', async () => {
    const signals = [];
    const wait = step('wait', ({ a }, { signal }) => {
      signals.push(signal);
      return a ? untilAborted(signal) : { value: 'fine' };
    });
    const fail = step('fail', ({ a }) => (a ? Promise.reject(new Error('Broken')) : { value: 0 }));
    const steps = {
      w: { use: 'wait', in: { a: 'x' } },
      f: { use: 'fail', in: { a: 'x' } },
      later: { use: 'wait', in: { a: 'f.value' } },
    };
    const pipeline = await load({ steps, outputs: { w: 'w.value' } }, { own: [wait, fail] });
    await expect(pipeline.run({ x: true })).rejects.toMatchObject({ reason: 'Broken.', where: { step: 'f' } });
    await nextTask();
    expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
    expect((await pipeline.run({ x: false })).outputs).toEqual({ w: 'fine' });
  });

  test("rejects with the signal's reason, and calls the model no more", async () => {
    const [stop, reason] = [new AbortController(), new Error('Enough')];
    const model = fakeModel({ batched: false });
    model.run.mockImplementation(async () => {
      stop.abort(reason);
      return { y: tensor([1, 2], [0, 0]) };
    });
    const g = { forEach: 'x', steps: { r: { use: 'infer', with: { model: 'm' }, in: { a: 'item' } } }, outputs: {} };
    const pipeline = await load({ steps: { g } }, { model });
    await expect(pipeline.run({ x: range(40) }, stop.signal)).rejects.toBe(reason);
    await expect(pipeline.run({ x: [1] }, stop.signal)).rejects.toBe(reason);
    await nextTask();
    expect(model.run).toHaveBeenCalledOnce();
  });
});

describe('a load that fails releases what it opened', () => {
  const using = (model, use = 'infer') => ({ use, with: { model } });

  test('a bad model, which stops the other downloads', async () => {
    const model = fakeModel();
    const openModel = (name, _, signal) =>
      name === 'm' ? untilAborted(signal).catch(() => model) : Promise.reject(new Error('Not a model'));
    await expect(load({ steps: { a: using('m'), b: using('n') } }, { openModel })).rejects.toMatchObject({
      code: 'invalid-model',
      where: { model: 'n' },
    });
    expect(model.dispose).toHaveBeenCalledOnce();
  });

  const fail = () => {
    throw new Error('Broken');
  };
  test("a step's load", async () => {
    const [model, dispose] = [fakeModel(), vi.fn(fail)];
    const own = [step('held', fail, { ...usesModel, load: () => 'state', dispose }), step('bad', fail, { load: fail })];
    await expect(load({ steps: { a: using('m', 'held'), b: { use: 'bad' } } }, { own, model })).rejects.toMatchObject({
      code: 'step-failed',
      where: { step: 'b' },
    });
    expect(dispose.mock.calls).toEqual([['state']]);
    expect(model.dispose).toHaveBeenCalledOnce();
  });

  test.each(['before', 'model', 'step'])("an abort, with the signal's reason: %s", async (moment) => {
    const [stop, reason, model] = [new AbortController(), new Error('Enough'), fakeModel()];
    const abortAt = (now, signal) => {
      if (now === moment) stop.abort(reason);
      signal?.throwIfAborted();
      return model;
    };
    abortAt('before');
    const own = [step('slow', fail, { ...usesModel, load: ({ signal }) => abortAt('step', signal) })];
    const openModel = async (_name, _model, signal) => abortAt('model', signal);
    await expect(load({ steps: { a: using('m', 'slow') } }, { own, openModel, signal: stop.signal })).rejects.toBe(
      reason,
    );
    expect(model.dispose).toHaveBeenCalledTimes(moment === 'step' ? 1 : 0);
  });
});
