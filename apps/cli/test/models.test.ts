import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, expect, test } from 'vitest';
import { ARRAY_OF } from '../../../packages/core/src/values/tensor';
import { engines, readRunnable, runOnce } from '../../../test/oracles/openvino/run';
import { BIN, smallNet } from '../../../test/oracles/openvino/tiny-ir';
import { WRITTEN } from '../../../test/oracles/pmml/written';
import { GraphBuilder } from '../../../test/support/graph-builder';
import { BLAZEFACE, CLI, DLIB, needs, PYTHON, ROOT } from '../../../test/support/paths';

const timeout = 120_000;
const folder = mkdtempSync(join(tmpdir(), 'models-'));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const run = (program, ...args) =>
  promisify(execFile)(program, args, { cwd: folder, timeout }).catch((failed) => failed);
const cli = (...args) => run(process.execPath, CLI, ...args);
const PMML = saved('votes.pmml', WRITTEN['kind weightedAverage skipSegment']);
saved('net.bin', BIN);

test('inspect gives the ports, and what each engine says', { timeout }, async () => {
  const report = JSON.parse((await cli('inspect', PMML, '--json')).stdout);
  const sha256 = createHash('sha256').update(readFileSync(PMML)).digest('hex');
  expect(report).toMatchObject({ format: 'PMML', sha256, labels: ['a', 'b', 'c'] });
  expect(report.inputs).toContainEqual({ name: 'colour', type: 'string', shape: [null] });
  expect(report.engines.filter(({ where }) => where === 'page')).toMatchObject([
    { backend: 'webgpu', runs: false, reason: expect.stringContaining('No Op registered') },
    { engine: 'compiled', runs: false, reason: expect.stringContaining('an input or output of string') },
    { engine: 'onnxruntime-web', backend: 'wasm', runs: true },
  ]);
});

test('inspect names the node that stops the compiler', { timeout }, async () => {
  const graph = new GraphBuilder();
  graph.output('y', graph.op('Det', [graph.input('x', ['n', 2, 2])], {}, 'volume'), ['n']);
  const { stdout, code } = await cli('inspect', saved('det.onnx', graph.finish().bytes), '--profile');
  expect(stdout).toMatch(/^Compiles +No\. .*"Det"\. It stops at the Det that gives "(volume|y)"/m);
  expect([stdout.includes('There is no profile.'), code]).toEqual([true, 1]);
});

test('inspect --profile times layers and reference operators, the slowest first', { timeout }, async () => {
  const graph = new GraphBuilder();
  const weights = graph.constant(new Float32Array(16 * 3 * 9).fill(0.1), [16, 3, 3, 3]);
  const features = graph.op('Relu', [graph.op('Conv', [graph.input('x', ['n', 3, 34, 34]), weights])]);
  graph.output('y', graph.op('ArgMax', [features], { axis: 1 }), ['n', 1, 32, 32], 'int64');
  const model = saved('profiled.onnx', graph.finish().bytes);

  const { compiler, profile } = JSON.parse((await cli('inspect', model, '--profile', '--json')).stdout);
  expect([compiler, profile.simd, profile.shapes]).toEqual([{ compiles: true }, 'relaxed', { x: [1, 3, 34, 34] }]);
  expect(profile.kernels.toSorted((a, b) => a.index - b.index)).toMatchObject([
    { name: 'import' },
    { name: 'conv', details: ['3×3 from 3', 'clip'], shape: [1, 16, 32, 32], multiplyAdds: 16 * 32 * 32 * 27 },
    { name: 'export' },
    { name: 'ArgMax', isCompiled: false, shape: [1, 1, 32, 32] },
  ]);
  const times = profile.kernels.map(({ ms }) => ms);
  expect(times).toEqual(times.toSorted((a, b) => b - a));
  expect(Math.min(...times)).toBeGreaterThan(0);
});

test('inspect asks TensorFlow.js for the ports, and convert says why it cannot', { timeout }, async (context) => {
  needs(context, 'slow');
  expect((await cli('inspect', BLAZEFACE)).stdout).toMatch(
    /TensorFlow\.js[\s\S]*Inputs\n.*float32[\s\S]*tfjs +wasm +yes/,
  );
  expect(await cli('convert', BLAZEFACE)).toMatchObject({ code: 1, stderr: expect.stringContaining('not translated') });
});

test('convert names its output after the model, and replaces nothing unasked', { timeout }, async () => {
  expect((await cli('convert', PMML)).stdout).toMatch(/^votes\.onnx: .* from PMML/);
  expect(existsSync(join(folder, 'votes.onnx'))).toBe(true);
  expect(await cli('convert', PMML)).toMatchObject({ code: 1, stderr: expect.stringContaining('there already') });
});

const CHECK = `
import json, sys, numpy, onnx, onnxruntime
answers = []
for path, inputs in json.load(open(sys.argv[1])):
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    feeds = {name: numpy.array(t["data"], t["type"].replace("string", "object")).reshape(t["shape"]) for name, t in inputs.items()}
    answers.append({port.name: value.ravel().tolist() for port, value in zip(session.get_outputs(), session.run(None, feeds))})
print(json.dumps(answers).replace("NaN", "null"))`;

test("each format's ONNX passes the checker, and runs alike in Python", { timeout }, async (context) => {
  needs(context, 'python', 'slow');
  const { 'onnxruntime-node': engine } = await engines();
  const kept = [
    'tensorflow/recorded/keras3-cnn/saved_model.pb',
    'keras/models/cnn-2.h5',
    'keras/models/cnn-3.keras',
    'dl4j/kept/dense.zip',
    'dl4j/kept/classifier.fb',
  ];
  const sources = [
    PMML,
    saved('sums.pmml', WRITTEN.expressions),
    saved('net.xml', smallNet()),
    DLIB,
    ...kept.map((path) => join(ROOT, 'test/oracles', path)),
  ];
  const [requests, expected] = [[], []];
  for (const source of sources) {
    const output = join(folder, `${basename(source)}.onnx`);
    expect((await cli('convert', source, '-o', output)).stdout, source).toMatch(/, from (?!undefined)/);
    const runnable = await readRunnable(source);
    const given = runnable.inputs.map(({ name, type, shape: declared }) => {
      const shape = declared.map((length) => length ?? 2);
      const element = (_, i) => (type === 'string' ? ({ colour: 'red', grade: 'low' }[name] ?? 'true') : (i * 7) % 3);
      return [name, { type, shape, data: Array.from({ length: shape.reduce((a, b) => a * b, 1) }, element) }];
    });
    const typed = ({ type, data }) =>
      type === 'string' ? data : ARRAY_OF[type].from(data, type === 'int64' ? BigInt : Number);
    const outputs = await runOnce(
      engine,
      runnable,
      Object.fromEntries(given.map(([name, t]) => [name, { ...t, data: typed(t) }])),
    );
    const near = (value) =>
      typeof value === 'string' ? value : Number.isNaN(value) ? null : expect.closeTo(Number(value), 4);
    requests.push([output, Object.fromEntries(given)]);
    expected.push(
      Object.fromEntries(Object.entries(outputs).map(([name, { data }]) => [name, Array.from(data, near)])),
    );
  }
  const { stdout, stderr } = await run(PYTHON, '-c', CHECK, saved('requests.json', JSON.stringify(requests)));
  expect(stdout, stderr).not.toBe('');
  expect(JSON.parse(stdout)).toEqual(expected);
});
