import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { GraphBuilder } from '../../../test/support/graph-builder';
import { BLAZEFACE, CLI, DLIB, groupPhoto, ROOT } from '../../../test/support/paths';
import { startServer } from './server';

const folder = mkdtempSync(join(tmpdir(), 'inferloom-cli-'));
const read = (name) => readFileSync(join(folder, name));
function write(name, content) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content);
}

const hub = await startServer();
function inferloom(...args) {
  const env = { ...process.env, HF_ENDPOINT: hub.url, HF_TOKEN: '', INFERLOOM_CACHE: join(folder, 'cache') };
  return new Promise((resolve) =>
    execFile(process.execPath, [CLI, ...args], { cwd: folder, env }, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    ),
  );
}
const linesOf = ({ stdout }) =>
  stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

/** The mean of each colour, times a factor. */
function colourModel(factor) {
  const graph = new GraphBuilder();
  const means = graph.op('Flatten', [graph.op('GlobalAveragePool', [graph.input('x', [1, 3, 4, 4])])]);
  graph.output('y', graph.op('Mul', [means, graph.constant(Float32Array.of(factor))]), [1, 3]);
  return graph.finish().bytes;
}
const plain = (background, width = 8, height = 8) => sharp({ create: { width, height, channels: 3, background } });
const scored = (label, score) => ({ labels: [{ label, score }] });

beforeAll(async () => {
  hub.routes['/owner/colours/resolve/main/m%20%231.onnx'] = colourModel(1);
  write('doubled.onnx', colourModel(2));
  write('configs/labels.txt', 'red\ngreen\nblue\n');
  write(
    'configs/colours.yaml',
    `name: colours
inputs: { image: image }
models:
  net: { source: "hf:owner/colours/m #1.onnx", labels: labels.txt }
steps:
  pixels: { use: image.toTensor, with: { model: net, mean: 0, scale: 1 }, in: { image: image } }
  means: { use: model.run, with: { model: net }, in: { input: pixels.tensor } }
  best: { use: tensor.topK, with: { model: net, k: 1 }, in: { tensor: means.output } }
outputs: { labels: best.labels }`,
  );
  write('photos/1 #red.png', await plain('#640000').png().toBuffer());
  write('photos/2.jpg', '');
  write('photos/3.jpg', readFileSync(groupPhoto(1)).subarray(0, 40_000));
  write('photos/4.heic', Buffer.from('\0\0\0\x18ftypheic\0\0\0\0mif1heic'));
  write('photos/10.png', await plain('#000032').png().toBuffer());
  write(
    'own/steps.ts',
    `import { defineStep } from 'inferloom';
import { serveSteps } from 'inferloom/worker';
let release: () => void;
const released = new Promise<void>((resolve) => { release = resolve; });
serveSteps([
  defineStep({
    name: 'meet',
    inputs: { waits: 'boolean' },
    outputs: {},
    async run({ waits }) { await (waits ? released : setImmediate(release)); return {}; },
  }),
  defineStep({ name: 'fail', inputs: {}, outputs: {}, run() { throw new Error('It broke'); } }),
]);`,
  );
  write(
    'own/pipeline.json',
    JSON.stringify({
      modules: ['./steps.ts'],
      inputs: { waits: 'boolean', ids: 'tensor', 'fails?': 'boolean' },
      steps: { meet: { use: 'meet', in: { waits: 'waits' } }, mine: { use: 'fail', when: 'fails' } },
      outputs: { ids: 'ids' },
    }),
  );
});
afterAll(() => {
  hub.close();
  rmSync(folder, { recursive: true });
});

describe('run', () => {
  test('--json gives a line an input, and a bad file does not stop the rest', async () => {
    const result = await inferloom('run', 'configs/colours.yaml', 'photos', 'gone.png', '--json');
    const failed = (input, code, text) => ({ input, error: { code, message: expect.stringMatching(text) } });
    expect(linesOf(result)).toEqual([
      { input: 'photos/1 #red.png', outputs: scored('red', 100), ms: expect.any(Number) },
      failed('photos/2.jpg', 'invalid-image', /empty/),
      failed('photos/3.jpg', 'invalid-image', /JPEG/),
      failed('photos/4.heic', 'invalid-image', /HEI[CF]/),
      { input: 'photos/10.png', outputs: scored('blue', 50), ms: expect.any(Number) },
      failed('gone.png', 'file-error', /gone.png does not exist/),
    ]);
    expect(result).toMatchObject({ status: 1, stderr: '' });
  });

  test("a table, with a model swapped under the config's labels", async () => {
    const result = await inferloom('run', 'configs/colours.yaml', 'photos/10.png', '--model', 'net=doubled.onnx');
    expect(result).toMatchObject({ status: 0, stderr: '' });
    expect(result.stdout).toMatch(
      /^input +ms +labels +label +score\n.*\nphotos\/10.png +\d+ +1 +blue +100\n\n1 input in/,
    );
  });

  test('faces finds the three in a group photo, and none in a blank picture', async () => {
    const models = ['--model', `detector=${BLAZEFACE}`, '--model', `embedder=${DLIB}`];
    const result = await inferloom('run', 'faces', groupPhoto(1), 'photos/10.png', '--json', ...models);
    expect(result).toMatchObject({ status: 0, stderr: '' });
    const [group, blank] = linesOf(result).map(({ outputs }) => outputs.faces);
    expect(group.map(({ embedding }) => embedding.length)).toEqual([128, 128, 128]);
    expect(blank).toEqual([]);
  });

  test('a TypeScript step on JSON inputs: --jobs keeps their order, and a throw fails one', async () => {
    // The first cannot end until the second has run.
    write('jobs/1.json', '{ "waits": true, "ids": { "type": "int64", "shape": [1], "data": ["9007199254740993"] } }');
    write('jobs/2.json', '{ "waits": false, "ids": [2] }');
    write('jobs/3.json', '{ "waits": false, "ids": [3], "fails": true }');
    const result = await inferloom('run', 'own/pipeline.json', 'jobs', '--jobs', '2', '--json');
    expect(result).toMatchObject({ status: 1, stderr: '' });
    expect(result.stdout).toContain('"data":[9007199254740993]');
    expect(linesOf(result)).toMatchObject([
      { input: 'jobs/1.json' },
      { input: 'jobs/2.json', outputs: { ids: { data: [2] } } },
      { error: { code: 'step-failed', message: expect.stringContaining('step "mine": It broke.') } },
    ]);
  });

  test('--draw puts the boxes from --input on the upright picture', async () => {
    write('boxes.yaml', 'inputs: { image: image, found: json }\nsteps: {}\noutputs: { found: found }');
    const turned = plain('#000', 60, 100).toColourspace('b-w').withMetadata({ orientation: 6 });
    write('turned.png', await turned.png().toBuffer());
    const found = JSON.stringify([{ box: { x: 70, y: 30, width: 20, height: 20 }, label: '<a & b>' }]);
    const result = await inferloom('run', 'boxes.yaml', 'turned.png', '--input', `found=${found}`, '--draw', 'drawn');
    expect(result).toMatchObject({ status: 0 });
    const { data, info } = await sharp(read('drawn/turned.png')).raw().toBuffer({ resolveWithObject: true });
    const isGreen = (x, y) => data[(y * 100 + x) * info.channels + 1] - data[(y * 100 + x) * info.channels] > 100;
    expect([info.width, info.height]).toEqual([100, 60]);
    expect([isGreen(70, 40), isGreen(89, 40), isGreen(80, 49), isGreen(80, 40)]).toEqual([true, true, true, false]);
  });
});

test('check passes a valid config without its models', async () => {
  const before = hub.requests.length;
  const result = await inferloom('check', join(ROOT, 'apps/cli/test/groups.yaml'));
  expect(result).toMatchObject({
    status: 0,
    stderr: '',
    stdout: expect.stringContaining('is valid: 3 steps, 2 models'),
  });
  expect(hub.requests).toHaveLength(before);
});

describe("a user's mistake gives a message, and no stack trace", () => {
  beforeAll(() => {
    write(
      'slips.yaml',
      String(read('configs/colours.yaml')).replace('topK', 'topk').replace('pixels.tensor', 'pixel.tensor'),
    );
    write('latin1.yaml', Buffer.from('name: café', 'latin1'));
    write('utf16.txt', Buffer.from('\uFEFFsecret\r\n', 'utf16le'));
    write('own/broken.ts', 'const = ;');
    write('own/broken.yaml', 'modules: [broken.ts]');
    write('taken/inferloom-mirror.json/file', '');
  });

  test.each([
    ['check slips.yaml', /2 problems.*\n.*slips.yaml:7:.*"pixels"\?\n.*slips.yaml:8:.*"tensor.topK"\?/],
    ['check latin1.yaml', /not UTF-8/],
    ['serve -c faces --port 0 --token-file utf16.txt', /utf16.txt is not UTF-8/],
    ['check own/broken.yaml', /own\/broken.ts did not load/],
    ['check facse', /Did you mean "faces"/],
    ['check faces --mirror http://', /valid URL/],
    ['check faces --model detecter=a.onnx', /Did you mean "detector"/],
    ['pull faces taken', /is a folder/],
    ['run faces a.png --backend wsam', /Did you mean "wasm"/],
    ['run classify a.png', /127.0.0.1.*404.*--model classifier=FILE.*--mirror/],
  ])('%s', async (command, message) => {
    const { status, stdout, stderr } = await inferloom(...command.split(' '));
    expect(stderr).toMatch(message);
    expect(stderr).toMatch(/^error \([a-z-]+\): /);
    expect(stderr).not.toMatch(/\n\s+at /);
    expect([status, stdout]).toEqual([1, '']);
  });
});

test('pull makes a mirror that serves with the hub and the labels gone', async () => {
  expect(await inferloom('pull', 'configs/colours.yaml', 'my mirror')).toMatchObject({ status: 0, stderr: '' });
  write('moved/colours.yaml', read('configs/colours.yaml'));
  hub.close();
  const result = await inferloom(
    'run',
    'moved/colours.yaml',
    'photos/10.png',
    '--json',
    '--no-cache',
    '--mirror',
    'my mirror',
  );
  expect(result).toMatchObject({ status: 0, stderr: '' });
  expect(linesOf(result)).toMatchObject([{ outputs: scored('blue', 50) }]);
});
