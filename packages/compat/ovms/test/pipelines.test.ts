import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import sharp from 'sharp';
import { expect, onTestFinished, test, vi } from 'vitest';
import { floats, largestDifference } from '../../../../test/oracles/vision/tools';
import { needs, ROOT } from '../../../../test/support/paths';
import { ask } from './oracle';
import { scratch } from './scratch';
import {
  A,
  adder,
  B,
  configOf,
  cropNode,
  cropPipeline,
  customNode,
  filled,
  incNode,
  modelNode,
  NOTHING,
  OVMS_DATA,
  pipeline,
  scene,
} from './support';

const { write } = scratch();
const TINY = join(OVMS_DATA, 'src/test');

async function open(config, options = {}) {
  const opened = await createPipeline(write('config.json', config), { threads: 1, ...options });
  onTestFinished(() => opened.dispose());
  return opened;
}

test('O1, O3: shards are gathered in order, and with none the outputs are empty and no model runs', async () => {
  const params = { original_image_layout: 'NCHW', target_image_layout: 'NHWC', scale: '10' };
  const small = customNode('small', 'transform', params, { image: 'crop/images' }, ['image']);
  const outputs = { out: 'inc/output', coordinates: 'crop/coordinates', small: 'small/image' };
  const nodes = [small, incNode('inc', 'crop/images'), cropNode('crop')];
  const crop = await open(configOf({ inc: {} }, [pipeline('crop', ['image', 'detection'], nodes, outputs)]));
  expect(await crop.run(scene(A, B))).toEqual({
    out: floats([2, 1, 3, 4, 5], [Array(60).fill(11), Array(60).fill(21)]),
    coordinates: floats([2, 1, 4], [A.slice(3), B.slice(3)]),
    small: floats([2, 1, 4, 5, 3], [Array(60).fill(1), Array(60).fill(2)]),
  });

  const onTimings = vi.fn();
  expect(await crop.run(scene(NOTHING), { onTimings })).toEqual({
    out: floats([0, 1, 3, 4, 5], []),
    coordinates: floats([0, 1, 4], []),
    small: floats([0, 1, 4, 5, 3], []),
  });
  expect(onTimings.mock.calls[0][0].models.inc.calls).toBe(0);
});

test("a switch brings back OVMS's abort on zero shards", async () => {
  const crop = await open(configOf({ inc: {} }, [cropPipeline()]), { abortOnZeroShards: true });
  const reason = 'Pipeline execution aborted due to no content from custom node.';
  await expect(crop.run(scene(NOTHING))).rejects.toMatchObject({ code: 'no-content', reason });
  expect((await crop.run(scene(A))).out.shape).toEqual([1, 1, 3, 4, 5]);
});

test("O2: OVMS's own config that splits the request, with its IR model", async (context) => {
  needs(context, 'data');
  const text = readFileSync(join(TINY, 'c_api/config_dummy_dynamic_entry_dag.json'), 'utf8');
  const split = await open(text.replace('/ovms/src/test', TINY));
  expect(await split.run({ b: filled([0, 1, 10], 0) })).toEqual({ a: filled([0, 1, 10], 0) });
  expect(await split.run({ b: filled([3, 1, 10], 4) })).toEqual({ a: filled([3, 1, 10], 5) });
  await expect(split.run({ b: filled([0, 1, 9], 0) })).rejects.toThrow('"b" takes float32 [-1,1,10], but got [0,1,9]');
});

test('O4: two dynamic splits, beside an output of the whole picture', async () => {
  const whole = customNode('whole', 'transform', { original_image_layout: 'NCHW' }, { image: 'request/image' }, [
    'image',
  ]);
  const nodes = [1, 2].flatMap((label) => [
    cropNode(`crop${label}`, { filter_label_id: `${label}` }),
    incNode(`inc${label}`, `crop${label}/images`),
  ]);
  const outputs = { first: 'inc1/output', second: 'inc2/output', whole: 'whole/image' };
  const both = await open(
    configOf({ inc: {} }, [pipeline('both', ['image', 'detection'], [...nodes, whole], outputs)]),
  );
  const { image } = scene();
  expect(await both.run(scene(A, A, B))).toEqual({
    first: filled([2, 1, 3, 4, 5], 11),
    second: filled([1, 1, 3, 4, 5], 21),
    whole: image,
  });
  expect(await both.run(scene(A))).toEqual({
    first: filled([1, 1, 3, 4, 5], 11),
    second: filled([0, 1, 3, 4, 5], 0),
    whole: image,
  });
});

test('a dynamic split nests in another, and must then gather to one shape', async () => {
  const nested = await open(configOf({ inc: {} }, [{ ...cropPipeline(), demultiply_count: -1 }]));
  const scenes = (...all) => ({
    image: floats(
      [all.length, 1, 3, 20, 20],
      all.map(({ image }) => [...image.data]),
    ),
    detection: floats(
      [all.length, 1, 1, 2, 7],
      all.map(({ detection }) => [...detection.data]),
    ),
  });
  expect((await nested.run(scenes(scene(A, NOTHING), scene(NOTHING, B)))).out).toEqual(
    floats([2, 1, 1, 3, 4, 5], [Array(60).fill(11), Array(60).fill(21)]),
  );
  expect((await nested.run(scenes())).out.shape).toEqual([0, 0, 1, 3, 4, 5]);
  await expect(nested.run(scenes(scene(A, B), scene(A, NOTHING)))).rejects.toThrow('cannot be stacked');
});

test('O6: a JPEG is decoded to BGR, cast and then resized, as OpenCV does it', async (context) => {
  needs(context, 'data', 'python');
  const path = join(TINY, 'binaryutils/rgb4x4.jpg');
  const sizes = [
    { width: 4, height: 4 },
    { width: 5, height: 4 },
  ];
  const [decoded, resized] = ask(sizes.map((size) => ['read_picture', { path, ...size }, {}]));
  const base_path = join(TINY, 'increment_1x3x4x5');
  const same = customNode('same', 'transform', { original_image_layout: 'NHWC' }, { image: 'request/image' }, [
    'image',
  ]);
  const config = configOf(
    { bare: { base_path }, inc: { base_path, layout: { input: 'NHWC:NCHW', output: 'NHWC:NCHW' } } },
    [pipeline('same', ['image'], [same], { image: 'same/image' })],
  );
  const files = [readFileSync(path)];
  expect(await (await open(config)).run({ image_images: files })).toEqual(decoded);
  const { output } = await (await open(config, { pipeline: 'inc' })).run({ input_images: files });
  expect(output.shape).toEqual([1, 4, 5, 3]);
  expect(
    largestDifference(
      output.data,
      resized.image.data.map((value) => value + 1),
    ),
  ).toBeLessThan(1e-4);
  await expect((await open(config, { pipeline: 'bare' })).run({ input_images: files })).rejects.toMatchObject({
    code: 'invalid-input',
    remedy: expect.stringContaining('"layout": "NHWC:NCHW"'),
  });
});

test('pictures fill a batch and fit a range of sizes, and an input is given in just one form', async () => {
  write('free/1/free.onnx', adder('in.1', 'out/1', ['n', 3, 'h', 'w'], 0));
  const model = await open(configOf({ free: { shape: '(1:2,2:4,-1,3)', layout: 'nhwc:nchw' } }));
  const png = (width, height) =>
    sharp({ create: { width, height, channels: 3, background: { r: 1, g: 2, b: 3 } } })
      .png()
      .toBuffer();
  const [tall, short, wide] = await Promise.all([png(1, 9), png(1, 3), png(2, 3)]);
  const planes = (size) => [3, 2, 1].flatMap((level) => Array(size).fill(level));
  expect(await model.run({ in_1_image: short })).toEqual({ 'out/1': floats([1, 3, 3, 1], planes(3)) });
  expect(await model.run({ in_1_images: [tall, short] })).toEqual({
    'out/1': floats([2, 3, 4, 1], [planes(4), planes(4)]),
  });
  await expect(model.run({ in_1_images: [short, wide] })).rejects.toThrow('differ in width');
  await expect(model.run({ in_1_images: [short, short, short] })).rejects.toThrow('Invalid input batch size');
  await expect(model.run({ in_1: filled([1, 5, 1, 3], 0) })).rejects.toThrow('takes float32 [1:2,2:4,-1,3]');
  await expect(model.run({})).rejects.toThrow('"in.1" is missing');
  await expect(model.run({ in_1: filled([1, 2, 1, 3], 0), in_1_image: short })).rejects.toThrow('more than once');
});

test('target_device GPU tries a GPU, and says so when it takes the CPU', async () => {
  const model = await open(configOf({ dummy: { target_device: 'GPU', nireq: 2, batch_size: 'auto' } }));
  expect(await model.run({ b: filled([3, 10], 1) })).toEqual({ a: filled([3, 10], 2) });
  const fellBack =
    model.backend.name === 'cpu' ? [expect.stringMatching(/"dummy" asks for a GPU, and runs on cpu/)] : [];
  expect(model.notices).toEqual([expect.stringContaining('config.nireq: This has no effect.'), ...fellBack]);
});

test('a library that is not stock is refused with a module to write, and that module works', async () => {
  const nodes = [
    customNode('scale', 'scaler', {}, { numbers: 'request/b' }, ['scaled']),
    modelNode('dummy', 'dummy', { b: 'scale/scaled' }, ['a']),
  ];
  const config = (base_path) =>
    configOf(
      { dummy: {} },
      [pipeline('own', ['b'], nodes, { a: 'dummy/a' }, { demultiply_count: -1 })],
      [{ name: 'scaler', base_path }],
    );
  const { message } = await open(config('/lib/libscaler.so')).catch((error) => error);
  expect(message).toMatch(
    /libscaler\.so is native code.*Set "base_path" to an ES module in its place, such as ".\/scaler.js"/,
  );

  const body = 'return { scaled: { ...inputs.numbers, data: inputs.numbers.data.map((n) => 3 * n) } };';
  const module = write('scaler.js', message.slice(message.indexOf('import {')).replace('…', body));
  for (const own of [await open(config('./scaler.js')), await open(config('/lib/libscaler.so'), { worker: module })]) {
    expect(await own.run({ b: filled([2, 1, 10], 2) })).toEqual({ a: filled([2, 1, 10], 7) });
    expect(await own.run({ b: filled([0, 1, 10], 2) })).toEqual({ a: filled([0, 1, 10], 0) });
  }
});

test('the "models" option stands in for a folder, and keeps the settings', async () => {
  const models = { gone: adder('x', 'y', [1, 2], 5) };
  const model = await open(configOf({ gone: { base_path: '/nowhere', batch_size: 2 } }), { models });
  expect(await model.run({ x: filled([2, 2], 1) })).toEqual({ y: filled([2, 2], 6) });
});

test('with several to choose from, one must be named', async () => {
  const config = configOf({ dummy: {}, inc: {} });
  await expect(open(config)).rejects.toThrow('The config has "dummy", "inc". Name one with --pipeline');
  await expect(open(config, { pipeline: 'dumy' })).rejects.toThrow('Did you mean "dummy"?');
});

test("the manual's module gets its params, and a shard that it drops leaves every output", async () => {
  const [, code] = /```js\n(import \{ defineStep.*?)```/s.exec(readFileSync(join(ROOT, 'docs/guides/ovms.md'), 'utf8'));
  const dropping = code
    .replace("'zod'", JSON.stringify(join(ROOT, 'node_modules/zod/index.js')))
    .replace('{ defineStep,', '{ defineStep, drop,')
    .replace('{ options }) =>', '$& numbers.data[0] < 0 ? drop("It is negative.") :');
  const nodes = [customNode('scale', 'scaler', { factor: '4' }, { numbers: 'request/b' }, ['scaled'])];
  const entry = pipeline('own', ['b'], nodes, { scaled: 'scale/scaled', given: 'request/b' }, { demultiply_count: -1 });
  const own = await open(configOf({}, [entry], [{ name: 'scaler', base_path: write('manual.js', dropping) }]));
  const b = floats([2, 1, 10], [Array(10).fill(-1), Array(10).fill(2)]);
  expect(await own.run({ b })).toEqual({ scaled: filled([1, 1, 10], 8), given: filled([1, 1, 10], 2) });
  expect((await own.run({ b: filled([0, 1, 10], 0) })).scaled.shape).toEqual([0, 1, 10]);
});
