// What a session does besides arithmetic: its forms, its limits, and what it asks of the device.
import { setImmediate } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { seeded, uniform } from '../../../../test/support/random';
import { joinTensors } from '../../../core/src/index';
import { openDevice } from '../../../gpu/src/device';
import { relativeError } from '../../../graph/src/tensor/compare';
import { tensorWriter } from '../../../vision/src/pixels/to-tensor';
import { loadReference } from '../../src/program/reference';
import { schedule } from '../../src/schedule/schedule';
import { gpuBackend } from '../../src/webgpu/backend';
import { STYLES } from '../../src/webgpu/plan/tilings';
import { Tuner } from '../../src/webgpu/run/tuner';
import { drawing, noise } from '../drawing';
import { randomNetwork } from '../random-float';
import { randomTransformer } from '../random-transformer';
import { expectAgreement, oracle, seeds } from '../support';
import { contextFor, gpuEngine, nullAdapter } from './support';

const styles = Object.keys(STYLES);

/** Convolutions with these widths and a window of this side. */
function convolutions(widths, side = 1, size = ['h', 'w']) {
  const { graph, op, constant, output } = drawing(1);
  const pads = Array(4).fill(side >> 1);
  const layer = (x, inputs, outputs) => op('Conv', [x, constant([outputs, inputs, side, side], -0.2, 0.2)], { pads });
  const x = graph.input('x', ['n', widths[0], ...size]);
  output(
    'y',
    widths.slice(1).reduce((y, width, at) => layer(y, widths[at], width), x),
    4,
  );
  return graph.finish();
}

const runOn = async (engine, program, x) => (await (await engine.open(program)).run({ x }, ['y'])).y.data;
const asHardware = (context) => Object.defineProperty(context, 'isSoftware', { value: false });

test('Dawn accepts every style, in float32 and float16, with subgroups and without', async () => {
  for (const features of [['shader-f16'], ['shader-f16', 'subgroups']]) {
    const adapter = await nullAdapter();
    const context = await openDevice({
      limits: adapter.limits,
      info: { subgroupMaxSize: 32 },
      features: new Set(features),
      requestDevice: (wanted) => adapter.requestDevice(wanted),
    });
    const compiled = vi.spyOn(context.device, 'createShaderModule');
    for (const [index, style] of styles.entries()) {
      const networks = seeds(1, index)
        .slice(0, 2)
        .flatMap((seed) => [randomNetwork(seed), randomTransformer(seed)]);
      for (const { program, x, others } of [
        ...networks,
        { program: convolutions([64, 64]), x: noise(1, [1, 64, 160, 160]) },
      ]) {
        const session = await gpuEngine(context, { style, isHalf: true }).open(program);
        await session.run({ [program.inputs[0].name]: x, ...others }, [program.outputs[0].name]);
        await session.dispose();
      }
    }
    const shaders = compiled.mock.calls.map(([{ code }]) => code).join();
    expect([shaders.includes('halves['), shaders.includes('subgroupAdd')]).toEqual([true, features.length > 1]);
    for (const { value } of compiled.mock.results) expect((await value.getCompilationInfo()).messages).toHaveLength(0);
  }
});

/** Runs until the form's own shaders have compiled, and have taken over from those in float32. */
async function runInHalves(session, x, exact) {
  let y: Float32Array;
  await vi.waitUntil(async () => {
    y = (await session.run({ x }, ['y'])).y.data;
    return relativeError(y, exact) > 1e-5;
  }, 120_000);
  return y;
}

test.for(styles)('whole tiles of the style %s are right, and nearly so in float16', async (style, context) => {
  const gpu = await contextFor(context);
  // Enough pixels for the largest tiles, and a width that ends inside one.
  const [program, x] = [convolutions([20, 70], 3, [91, 93]), noise(1, [1, 20, 91, 93])];
  await expectAgreement(gpuEngine(gpu, { style, isHalf: false }), { program, x }, 1e-5);
  if (!gpu.device.features.has('shader-f16')) context.skip('float16 needs lavapipe: see docs/testing.md');
  const exact = await runOn(oracle, program, x);
  const session = await gpuEngine(gpu, { style, isHalf: true }).open(program);
  expect(relativeError(await runInHalves(session, x, exact), exact)).toBeLessThan(2e-3);
});

test.for([
  ['large', (data) => data.with(5, 2e4)],
  ['small', (data) => data.map((value) => 1e-7 * value)],
])('numbers that are too %s for float16 make the run repeat in float32', async ([, change], context) => {
  const gpu = await contextFor(context);
  if (!gpu.device.features.has('shader-f16')) context.skip('float16 needs lavapipe: see docs/testing.md');
  const [program, x] = [convolutions([8, 8]), noise(1, [1, 8, 4, 4])];
  const session = await gpuEngine(gpu, { style: styles[0], isHalf: true }).open(program);
  await runInHalves(session, x, await runOn(oracle, program, x));
  const large = { ...x, data: change(x.data) };
  const { y } = await session.run({ x: large }, ['y']);
  expect(relativeError(y.data, await runOn(oracle, program, large))).toBeLessThan(1e-6);
});

test.for([
  ['the fastest style, and float16 if that gains a tenth', [10, 12, 7, 9, 6], { style: styles[2], isHalf: true }],
  ['no form that gains only a little', [10, 9.8, 11, 11, 9.5], { style: styles[0], isHalf: false }],
  ['no form that failed', [10, Infinity, 8, 9, Infinity], { style: styles[2], isHalf: false }],
  ['the first, once a slow one has spent the budget', [10, 400, 1, 1, 1], { style: styles[0], isHalf: false }],
])('the tuner takes %s', ([, times, best]) => {
  const tuner = new Tuner(true);
  while (tuner.next) tuner.record(times[tuner.next.isHalf ? 4 : styles.indexOf(tuner.next.style)]);
  expect(tuner.best).toEqual(best);
});

test('real runs tune a shape that recurs and are all right, and a kept choice ends the tuning', async (context) => {
  const gpu = asHardware(await contextFor(context));
  const [program, x] = [convolutions([16, 40]), noise(1, [1, 16, 9, 9])];
  const [session, exact] = [await gpuEngine(gpu).open(program), await runOn(oracle, program, x)];
  session.tuning.onChange = vi.fn();
  while (session.tuning.onChange.mock.calls.length === 0)
    expect(relativeError((await session.run({ x }, ['y'])).y.data, exact)).toBeLessThan(1e-6);
  expect(Object.values(session.tuning.choices)).toEqual([
    { style: expect.toBeOneOf(styles), isHalf: expect.any(Boolean) },
  ]);

  const later = await gpuEngine(gpu).open(program);
  Object.assign(later.tuning, { choices: session.tuning.choices, onChange: vi.fn() });
  for (let run = 0; run < 40; run++) await later.run({ x }, ['y']);
  expect(later.tuning.onChange).not.toHaveBeenCalled();
});

test("weights and batches that exceed a GPU's buffers are split, and one input that does is refused", async (context) => {
  const limits = { maxBufferSize: 40_000, maxStorageBufferBindingSize: 40_000 };
  const gpu = await contextFor(context, { limits });
  const [engine, program] = [gpuEngine(gpu), convolutions([64, 64, 64, 64, 64])];
  const made = vi.spyOn(gpu, 'allocate');
  await expectAgreement(engine, { program, x: noise(1, [11, 64, 4, 4]) }, 1e-5);
  expect(Math.max(...made.mock.calls.map(([bytes]) => bytes))).toBeLessThanOrEqual(40_000);

  const session = await engine.open(program);
  await expect(session.run({ x: noise(1, [1, 64, 16, 16]) }, ['y'])).rejects.toMatchObject({ code: 'over-limit' });
  expect((await session.run({ x: noise(1, [1, 64, 2, 2]) }, ['y'])).y.shape).toEqual([1, 64, 2, 2]);
  await expect(engine.open(convolutions([128, 128]))).rejects.toMatchObject({ code: 'unsupported-model' });
});

test('a dispatch with more workgroups than one axis takes is right', async (context) => {
  const { graph, op, output } = drawing(1);
  output('y', op('Relu', [graph.input('x', ['n', 1, 'h', 'w'])]), 4);
  const x = noise(1, [1, 1, 2050, 2050]);
  const y = await runOn(gpuEngine(await contextFor(context)), graph.finish(), x);
  expect(
    relativeError(
      y,
      x.data.map((value) => Math.max(0, value)),
    ),
  ).toBe(0);
});

test('an empty batch gives an empty output', async (context) => {
  const session = await gpuEngine(await contextFor(context)).open(convolutions([4, 6]));
  expect((await session.run({ x: noise(1, [0, 4, 3, 3]) }, ['y'])).y.shape).toEqual([0, 6, 3, 3]);
});

test('a session that is disposed of in mid-run finishes it, and spoils no other', async (context) => {
  const [engine, x] = [gpuEngine(await contextFor(context)), noise(1, [1, 4, 2, 2])];
  const [first, second] = [await engine.open(convolutions([4, 4])), await engine.open(convolutions([4, 4]))];
  const running = first.run({ x }, ['y']);
  await setImmediate();
  await first.dispose();
  expect(await second.run({ x }, ['y'])).toEqual(await running);
  await expect(first.run({ x }, ['y'])).rejects.toMatchObject({ code: 'disposed' });
});

test.for(['GlobalAveragePool', 'GlobalMaxPool'])(
  '%s is right in shares, also if some are empty',
  async (pool, context) => {
    const { graph, op, output } = drawing(1);
    output('y', op(pool, [graph.input('x', ['n', 5, 'h', 'w'])]), 4);
    const [engine, program] = [gpuEngine(await contextFor(context)), graph.finish()];
    for (const side of [3, 530])
      await expectAgreement(engine, { program, x: noise(1, [2, 5, side, side], -3, -1) }, 1e-4);
  },
);

test('a lost device fails the run, and gives no stale result', async (context) => {
  const gpu = await contextFor(context);
  const [session, x] = [await gpuEngine(gpu).open(convolutions([4, 4])), noise(1, [1, 4, 2, 2])];
  await session.run({ x }, ['y']);
  gpu.device.destroy();
  await expect(session.run({ x }, ['y'])).rejects.toThrow();
});

test('pictures give what their tensors give, from an artifact that was stored', async (context) => {
  const write = tensorWriter({
    layout: 'nchw',
    colour: 'bgr',
    mean: [100, 120, 140],
    scale: [64, 32, 128],
    type: 'float32',
  });
  const picture = (seed) =>
    write({ width: 7, height: 5, data: new Uint8ClampedArray(uniform(seeded(seed), 140, 0, 255)) });
  const [program, x] = [convolutions([3, 5], 3), joinTensors([picture(1), picture(2)], [2, 3, 5, 7])];
  const backend = gpuBackend(await contextFor(context), loadReference);
  const session = await backend.load(structuredClone((await backend.emit(await schedule(program))).toArtifact()));
  const { y } = await session.run({ x }, ['y']);
  expect(x.storage).toBeDefined();
  expect(relativeError(y.data, await runOn(oracle, program, { ...x }))).toBeLessThan(1e-5);
});

test('of a detector, only the rows that pass come back, and independent layers share a dispatch', async (context) => {
  const { graph, op, constant, output } = drawing(1);
  const x = graph.input('x', [1, 8, 30, 30]);
  const head = (width) =>
    op('Reshape', [
      op('Transpose', [op('Conv', [x, constant([width, 8, 1, 1])])], { perm: [0, 2, 3, 1] }),
      [1, -1, width],
    ]);
  output('scores', op('Sigmoid', [head(1)]), 3);
  output('boxes', head(6), 3);
  const [program, feeds, wanted] = [graph.finish(), { x: noise(1, [1, 8, 30, 30]) }, ['scores', 'boxes']];
  const all = await (await oracle.open(program)).run(feeds, wanted);
  const least = (all.scores.data.toSorted().at(-10) + all.scores.data.toSorted().at(-11)) / 2;
  const session = await gpuEngine(await contextFor(context)).open(program);
  const dispatched = vi.spyOn(GPUComputePassEncoder.prototype, 'dispatchWorkgroups');
  context.onTestFinished(() => dispatched.mockRestore());
  const { boxes } = await session.run(feeds, wanted, undefined, [{ outputs: wanted, factors: ['scores'], least }]);
  const expected = all.boxes.data.map((value, at) => (all.scores.data[Math.floor(at / 6)] >= least ? value : 0));
  expect(relativeError(boxes.data, expected)).toBeLessThan(1e-5);
  // The two heads, and the filter.
  expect(dispatched).toHaveBeenCalledTimes(2);
});
