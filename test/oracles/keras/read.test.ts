import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { engineFor, TARGETS } from '../../../packages/compiler/test/support';
import { toOnnxFile } from '../../../packages/formats/src/onnx/write';
import { readModel } from '../../../packages/formats/src/read-model';
import { DATA, needs } from '../../support/paths';
import { engines, readRunnable, runOnce } from '../openvino/run';
import { expectAsKeras } from './compare';
import { MODELS, recordedIn } from './recorded';

const RECORDED = recordedIn(MODELS);
const { 'onnxruntime-node': native } = await engines();

const bytesOf = (file) => new Uint8Array(readFileSync(join(MODELS, file)));
const read = (bytes, wanted = {}) => readModel({ address: 'model', bytes, beside: undefined }, wanted);
const refusal = (code, text) => ({ code, reason: expect.stringContaining(text) });

function withConfig(file, change) {
  const entries = unzipSync(bytesOf(file));
  const config = change(new TextDecoder().decode(entries['config.json']));
  return zipSync({ ...entries, 'config.json': new TextEncoder().encode(config) }, { level: 0 });
}

test.each(RECORDED)('$file gives what Keras gave', async (recorded) => {
  await expectAsKeras(native, await readRunnable(recorded.path), recorded);
});

test('a channels-last network is transposed once, and compiles', async () => {
  const recorded = RECORDED.find(({ file }) => file === 'cnn-3.keras');
  const runnable = await readRunnable(recorded.path);
  expect(runnable).toMatchObject({
    batched: true,
    inputs: [{ name: 'picture', shape: [null, 12, 10, 3], layout: 'NHWC' }],
    outputs: [{ name: 'classes', shape: [null, 3] }],
  });
  expect(runnable.graph.nodes.findLastIndex(({ op }) => op === 'Transpose')).toBe(0);
  await expectAsKeras(engineFor(TARGETS.relaxed), runnable, recorded);
});

test('"shapes" sets the lengths of an input', async () => {
  const { runnable } = await read(bytesOf('text-3.keras'), { shapes: { tokens: [2, 9] } });
  expect([runnable.inputs[0].shape, runnable.outputs[0].shape]).toEqual([
    [2, 9],
    [2, 3],
  ]);
});

test.each([
  ['custom.keras', 'Lambda ("mine"), Doubled ("twice")'],
  ['stateful.h5', 'stateful=true of the LSTM "memory"'],
  ['only.weights.h5', 'only the weights'],
])('%s is refused, with the reason', async (file, reason) => {
  await expect(read(bytesOf(file))).rejects.toMatchObject(refusal('unsupported-model', reason));
});

test.each([
  [
    /"(units|momentum)"/g,
    '"shear": 2, $&',
    'unsupported-model',
    'shear of the BatchNormalization "batch_normalization"; shear of the Dense "classes"',
  ],
  ['"softmax"', '"sparsemax"', 'unsupported-model', 'the activation "sparsemax"'],
  [/"name": "float32"/g, '"name": "int8_from_float32"', 'unsupported-model', 'int8_from_float32'],
  ['"units": 3', '"units": 4', 'invalid-model', 'the Dense "classes": a weight of'],
  ['"use_bias": true', '"use_bias": false', 'invalid-model', 'needs 1 weights, but the file has 2'],
])('a config with %s as %s is refused', async (from, to, code, reason) => {
  const bytes = withConfig('cnn-3.keras', (config) => config.replace(from, to));
  await expect(read(bytes)).rejects.toMatchObject(refusal(code, reason));
});

test("a function that may be the user's own is refused by name, and one of TensorFlow's is read", async () => {
  const withActivation = (config) => {
    const activation = JSON.stringify({ module: 'builtins', class_name: 'function', config });
    return read(withConfig('cnn-3.keras', (text) => text.replace('"softmax"', activation)));
  };
  await expect(withActivation('gelu')).rejects.toMatchObject(refusal('unsupported-model', 'builtins: gelu'));
  expect(toOnnxFile((await withActivation('softmax_v2')).runnable).bytes).toEqual(
    toOnnxFile((await read(bytesOf('cnn-3.keras'))).runnable).bytes,
  );
});

test("Python's Infinity and a byte order mark are read", async () => {
  const bytes = withConfig(
    'cnn-3.keras',
    (config) => `\ufeff${config.replace('"max_value": 6.0', '"max_value": Infinity')}`,
  );
  expect((await read(bytes)).runnable.graph.nodes.map(({ op }) => op)).toContain('Relu');
});

test("Konduit's LSTM gives the recorded row, and its Lambda is refused", async (context) => {
  needs(context, 'data');
  const runnable = await readRunnable(join(DATA, 'konduit/examples/data/keras/embedding_lstm_tensorflow_2.h5'));
  const embedding_1_input = { type: 'float32', shape: [1, 10], data: new Float32Array(10).fill(0.7) };
  const { lstm_1 } = await runOnce(native, runnable, { embedding_1_input });
  // Konduit recorded the transpose.
  expect(lstm_1.shape).toEqual([1, 10, 6]);
  expect([0, 1, 2, 9].map((step) => lstm_1.data[6 * step])).toEqual(
    [-0.0035317, -0.006554, -0.0090762, -0.0169832].map((value) => expect.closeTo(value, 6)),
  );
  await expect(
    readRunnable(join(DATA, 'konduit/serving/models/space_to_depth_graph_tensorflow_2.h5')),
  ).rejects.toMatchObject(refusal('unsupported-model', 'Lambda ("space_to_depth_x2")'));
});
