import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from '@playwright/test';
import { largestDifference } from '../../../../test/oracles/vision/tools';
import { test } from '../../../../test/support/in-page';
import { CLI, FIXTURES, lacking } from '../../../../test/support/paths';
import { faceRecognition, PHOTOS, TOLERANCES } from './faces';
import { A, adder, B, configOf, cropPipeline, customNode, NOTHING, pipeline, scene } from './support';

function write(name, content) {
  const path = join(FIXTURES, 'ovms', name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content.constructor === Object ? JSON.stringify(content) : content);
}

const plain = (value) => JSON.parse(JSON.stringify(value, (_, each) => (ArrayBuffer.isView(each) ? [...each] : each)));

test("an OVMS config finds its models by their usual names, and takes a step from the page's worker", async ({
  inPage,
  page,
}) => {
  const own = pipeline('own', ['x'], [customNode('twice', 'twice', {}, { x: 'request/x' }, ['y'])], { y: 'twice/y' });
  write(
    'small/config.json',
    configOf({ inc: {}, gone: {} }, [cropPipeline(), own], [{ name: 'twice', base_path: 'libtwice.so' }]),
  );
  write('small/inc/1/inc.onnx', adder('x', 'output', [1, 3, 4, 5]));
  write('small/inc/1/mapping_config.json', { inputs: { x: 'input' } });
  write(
    'small/worker.js',
    `import { serveSteps } from '/dist/web/worker.js';
    const run = ({ x }) => ({ y: { ...x, data: x.data.map((n) => 2 * n) } });
    serveSteps([{ name: 'twice', inputs: { x: 'tensor' }, outputs: { y: 'tensor' }, run }]);`,
  );
  const downloads = [];
  page.context().on('request', (request) => request.method() === 'GET' && downloads.push(request.url()));

  const results = await inPage(
    async ({ create, url, expectError }, scenes) => {
      const config = url('ovms/small/config.json');
      await expectError(
        create(config, { pipeline: 'gone' }),
        'file-error',
        'No model was found in gone/1',
        'inferloom pull',
      );
      const crop = await create(config, { pipeline: 'crop', cache: false });
      const outs = await Promise.all(scenes.map(async (inputs) => (await crop.run(inputs)).out));
      const worker = () => new Worker(url('ovms/small/worker.js'), { type: 'module' });
      const { y } = await (await create(config, { pipeline: 'own', worker })).run({ x: [1, 2] });
      return [...outs, y].map(({ shape, data }) => [shape, ...new Set(data)]);
    },
    plain([scene(A, B), scene(NOTHING)]),
  );
  expect(results).toEqual([[[2, 1, 3, 4, 5], 11, 21], [[0, 1, 3, 4, 5]], [[2], 2, 4]]);
  expect(downloads.filter((address) => address.endsWith('inc.onnx'))).toHaveLength(1);
});

test("an OVMS user's face recognition config runs from a mirror, as OpenVINO and OpenCV run it", async ({
  inPage,
  consoleLines,
}) => {
  const why = lacking('data', 'python', 'slow');
  test.skip(Boolean(why), why);
  const folder = join(FIXTURES, 'ovms/faces');
  rmSync(folder, { recursive: true, force: true });
  const { config, expected } = await faceRecognition(folder).catch((error) => {
    test.skip(error.code === 'download-failed', `needs the hub: ${error.reason}`);
    throw error;
  });
  execFileSync(process.execPath, [CLI, 'pull', config, join(folder, 'mirror')], { stdio: 'pipe' });
  for (const [index, { path }] of PHOTOS.entries()) copyFileSync(path, join(folder, `${index}.jpg`));

  const { results, notices } = await inPage(async ({ create, url }, count) => {
    const faces = await create(url('ovms/faces/config.json'), { mirror: url('ovms/faces/mirror'), backend: 'auto' });
    const all = [];
    for (let index = 0; index < count; index++)
      all.push(await faces.run({ input_image: url(`ovms/faces/${index}.jpg`) }));
    return {
      notices: faces.notices,
      results: JSON.stringify(all, (_, each) => (ArrayBuffer.isView(each) ? [...each] : each)),
    };
  }, PHOTOS.length);
  for (const [index, outputs] of JSON.parse(results).entries()) {
    expect(outputs.face_tokens.shape).toEqual([PHOTOS[index].faces, 1, 512]);
    for (const [name, { shape, data }] of Object.entries(expected[index])) {
      expect(outputs[name].shape, name).toEqual(shape);
      expect(largestDifference(outputs[name].data, data), name).toBeLessThanOrEqual(TOLERANCES[name]);
    }
  }
  expect(notices).toContainEqual(expect.stringContaining('"arc_face" asks for a GPU, and runs on wasm. Not webgpu'));
  expect(consoleLines).toEqual([]);
});
