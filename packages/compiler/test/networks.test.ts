// Whole networks that other people's tools made.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createPipeline } from 'inferloom';
import { expect, test } from 'vitest';
import recorded from '../../../test/oracles/vision/recorded/resnets.json';
import { cosine } from '../../../test/oracles/vision/tools';
import { DATA, DLIB, MODEL_CACHE, needs, PYTHON, ROOT } from '../../../test/support/paths';
import { readModel } from '../../formats/src/read-model';
import { configPlatform } from '../../node/src/config-platform';
import { ModelStore } from '../../store/src/store';
import { drawing, errorOf, noise } from './drawing';
import { poisonedEngine } from './poison';
import { engineFor, expectAgreement, optimised, oracle, TARGETS } from './support';

process.env.INFERLOOM_CACHE = MODEL_CACHE;
const LONG = { timeout: 600_000 };

async function read(source) {
  const store = new ModelStore(configPlatform.store, { cache: true });
  return (await readModel(await store.open({ source, model: 'model', base: pathToFileURL(ROOT).href }), {})).runnable;
}

/** A length that the model leaves free is 1 for the batch, and `side` for the picture. */
const inputFor = ({ inputs: [{ shape }] }, most, side) =>
  noise(
    1,
    shape.map((length, axis) => length ?? (axis === 0 ? 1 : side)),
    0,
    most,
  );

async function expectBothForms(program, most, side) {
  for (const [form, target] of Object.entries(TARGETS))
    await expectAgreement(poisonedEngine(target, 2), { program, x: inputFor(program, most, side) }, 2e-4, form);
}

test.for([
  ['models/yunet_n_dynamic.onnx', 255],
  ['models/ultraface-RFB-320.onnx', 1],
  ['models/FastestDet.onnx', 1],
  ['models/face_recognition_sface_2021dec_int8bq.onnx', 255],
  ['konduit/examples/data/facedetector/facedetector.onnx', 1],
  ['konduit/examples/quickstart/2-pytorch-onnx-mnist/mnist.onnx', 255],
  ['konduit/serving/models/mnist-8.onnx', 255],
])('%s agrees with ONNX Runtime', LONG, async ([path, most], context) => {
  needs(context, 'data');
  await expectBothForms(await read(join(DATA, path)), most, 160);
});

test.for([["dlib's ResNet", () => DLIB, 1], ...recorded.published.map(({ source }) => [source, () => source, 2])])(
  '%s agrees with ONNX Runtime',
  LONG,
  async ([, sourceOf, most], context) => {
    needs(context, 'slow');
    const program = await read(sourceOf()).catch((error) => {
      if (error.code === 'download-failed') context.skip(`needs the hub: ${error.reason}`);
      throw error;
    });
    await expectBothForms(program, most, 224);
  },
);

const tokens = (at) => ({ type: 'int64', shape: [2, 19], data: new BigInt64Array(38).map((_, i) => BigInt(at(i))) });
const EXPORTS = join(ROOT, '.cache/exports');

test("PyTorch's exports of MobileNet, YOLO, SSD and others agree with ONNX Runtime", LONG, async (context) => {
  needs(context, 'slow');
  if (!existsSync(EXPORTS)) context.skip('needs the exports: see docs/reference/compiler.md');
  for (const name of readdirSync(EXPORTS)) {
    const program = await read(join(EXPORTS, name));
    const isText = program.inputs[0].type === 'int64';
    // These replace the first input too.
    const others = isText && { input_ids: tokens((i) => 1000 + 37 * i), attention_mask: tokens((i) => i < 30) };
    const network = { program, x: inputFor(program, 1, 128), others };
    await expectAgreement(engineFor(TARGETS.relaxed, 2), network, 1e-3, name);
  }
});

/** A small network with one of everything that ONNX Runtime has an integer operator for. */
function toQuantise() {
  const { graph, constant } = drawing(5);
  const conv = (x, outputs, inputs, side, more = {}) => {
    const bound = Math.sqrt(6 / (inputs * side * side));
    const weights = [constant([outputs, inputs, side, side], -bound, bound), constant([outputs], -0.2, 0.2)];
    return graph.op('Conv', [x, ...weights], { pads: Array(4).fill(side >> 1), ...more });
  };
  const stem = graph.op('Relu', [conv(graph.input('x', [1, 3, 33, 30]), 16, 3, 3, { strides: [2, 2] })]);
  const pooled = graph.op('MaxPool', [stem], { kernel_shape: [2, 2], strides: [2, 2] });
  const residual = graph.op('Add', [conv(conv(pooled, 16, 1, 3, { group: 16 }), 16, 16, 1), pooled]);
  const gated = graph.op('Mul', [residual, graph.op('Sigmoid', [residual])]);
  const joined = graph.op('Concat', [gated, graph.op('LeakyRelu', [conv(gated, 10, 16, 3)])], { axis: 1 });
  const flat = graph.op('Flatten', [graph.op('GlobalAveragePool', [conv(joined, 40, 26, 1)])]);
  graph.output(
    'y',
    graph.op('MatMul', [
      graph.op('Gemm', [flat, constant([30, 40]), constant([30])], { transB: 1 }),
      constant([30, 50]),
    ]),
    [1, 50],
  );
  return graph.finish();
}

test("the forms that ONNX Runtime's quantiser writes agree with ONNX Runtime", LONG, async (context) => {
  needs(context, 'python', 'slow');
  const folder = mkdtempSync(join(tmpdir(), 'inferloom-'));
  context.onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'float'), toQuantise().bytes);
  execFileSync(PYTHON, [join(ROOT, 'packages/compiler/test/quantise.py'), join(folder, 'float'), folder], {
    stdio: 'pipe',
  });
  const names = readdirSync(folder).filter((name) => name.endsWith('.onnx'));
  expect(names).toHaveLength(5);
  for (const name of names) {
    const program = await read(join(folder, name));
    const run = async (engine) => (await (await engine.open(program)).run({ x: inputFor(program, 1) }, ['y'])).y.data;
    const expected = await run(optimised);
    for (const target of Object.values(TARGETS)) {
      // A value on the edge between two steps may fall either way, so this allows a few steps of 255.
      const found = await run(engineFor(target));
      expect(errorOf(found, expected), name).toBeLessThan(0.03);
      expect(cosine(found, expected), name).toBeGreaterThan(0.9995);
    }
  }
});

test(
  'a graph outside its reach gives the same result on ONNX Runtime, and the pipeline says why',
  LONG,
  async (context) => {
    const { graph, constant } = drawing(1);
    const convolved = graph.op('Conv', [graph.input('x', [1, 3, 5, 5]), constant([4, 3, 3, 3])]);
    graph.output('y', graph.op('Det', [convolved]), [1, 4]);
    const [program, x] = [graph.finish(), noise(1, [1, 3, 5, 5])];
    const config = {
      inputs: { x: 'tensor' },
      models: { net: { source: program.bytes } },
      steps: { net: { use: 'model.run', with: { model: 'net' }, in: { x: 'x' } } },
      outputs: { y: 'net.y' },
    };
    const pipeline = await createPipeline(config, { backend: 'wasm', threads: 1 });
    context.onTestFinished(() => pipeline.dispose());
    expect(pipeline.backend.models.net).toMatchObject({
      engine: 'onnxruntime-web',
      reason: expect.stringContaining('The compiler does not cover "Det"'),
    });
    const expected = await (await oracle.open(program)).run({ x }, ['y']);
    expect(errorOf((await pipeline.run({ x })).y.data, expected.y.data)).toBeLessThan(1e-5);
  },
);
