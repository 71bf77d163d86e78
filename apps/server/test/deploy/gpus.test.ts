import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { findProviders, thisMachine } from '../../../../packages/node/src/worker/gpus';
import { CLI, needs, ROOT } from '../../../../test/support/paths';
import { FOLDER, runAffine, serveAffine } from './support';

const SWIFTSHADER = '/usr/lib/chromium/vk_swiftshader_icd.json';
const IN_SOFTWARE = { VK_ICD_FILENAMES: SWIFTSHADER, XDG_RUNTIME_DIR: FOLDER };
const NVIDIA = { '/dev/nvidiactl': '' };
const PROVIDER = { '/libonnxruntime_providers_cuda.so': '' };
const INTEL = { '/dev/dri/renderD128': '', '/sys/class/drm/renderD128/device/vendor': '0x8086\n' };

const pretending = (files) => ({
  PRETEND_FILES: JSON.stringify(files),
  NODE_OPTIONS: `--require ${JSON.stringify(join(ROOT, 'apps/server/test/deploy/pretend-files.cjs'))}`,
});
const backendOf = async ({ url }) => (await (await fetch(`${url}/pipelines/affine`)).json()).backend;
const warningsOf = ({ log }) => log.filter(({ level }) => level !== 'info');

beforeEach((context) => {
  const isPlain = process.platform === 'linux' && process.arch === 'x64' && findProviders(thisMachine).length === 0;
  context.skip(!isPlain, 'needs x64 Linux without a GPU');
});

test('with no GPU it is on the CPU, quietly, though there is a software adapter', async () => {
  const server = await serveAffine(['--workers', '1'], IN_SOFTWARE);
  expect(await backendOf(server)).toEqual({ name: 'cpu', reason: 'No GPU was found, so it runs on the CPU.' });
  expect([warningsOf(server), server.stderr()]).toEqual([[], '']);
});

test('a GPU without its provider gets one notice, with the command, over workers, pipelines and reloads', async () => {
  const server = await serveAffine(['-c', 'twin.json', '--workers', '2'], pretending(NVIDIA));
  server.child.kill('SIGHUP');
  await server.logged('reloaded');
  expect(await runAffine(server.url)).toEqual([3, 5, 7]);
  expect(await backendOf(server)).toMatchObject({ name: 'cpu', reason: expect.stringMatching(/^Not cuda: /) });
  expect([warningsOf(server), server.stderr()]).toMatchObject([[{ event: 'notice', level: 'warn' }], '']);
  const [, script] = /node "(.+)" --onnxruntime-node-install$/.exec(warningsOf(server)[0].message);
  expect(existsSync(resolve(FOLDER, script))).toBe(true);
});

test('a CUDA provider that does not load leaves it on the CPU, with a notice', async (context) => {
  needs(context, 'slow');
  const server = await serveAffine([], pretending({ ...NVIDIA, ...PROVIDER }));
  expect(await runAffine(server.url)).toEqual([3, 5, 7]);
  const message = expect.stringMatching(/start on cuda: \S+_cuda.so: cannot open shared object file.*CUDA 13/);
  expect([warningsOf(server), server.stderr()]).toMatchObject([[{ message }], '']);
});

test.for([
  ['cuda', {}, 'none is visible'],
  ['cuda', NVIDIA, '--onnxruntime-node-install'],
  ['cuda', { ...NVIDIA, ...PROVIDER }, 'cuDNN 9'],
  ['tensorrt', { ...NVIDIA, ...PROVIDER }, 'TensorRT'],
  ['dml', {}, 'Windows'],
  ['coreml', {}, 'macOS'],
  ['webgpu', {}, 'Vulkan driver'],
])('a missing --backend %s is one line and exit 1 (%#)', ([backend, files, words], context) => {
  if (words !== 'none is visible') needs(context, 'slow');
  const args = [CLI, 'serve', '-c', 'affine.json', '--port', '0', '--backend', backend];
  const env = { ...process.env, ...pretending(files), VK_ICD_FILENAMES: join(FOLDER, 'none.json') };
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: FOLDER, env, encoding: 'utf8', timeout: 50_000 });
  expect([status, stderr.trim().split('\n')]).toEqual([1, [expect.stringContaining(words)]]);
});

test('WebGPU runs on a software adapter when it is named, and never for auto', async (context) => {
  needs(context, 'slow');
  context.skip(!existsSync(SWIFTSHADER), "needs Chromium's software Vulkan driver");
  const named = await serveAffine(['--backend', 'webgpu'], IN_SOFTWARE);
  const rows = Array.from({ length: 40 }, (_, i) => [i, -i, 0.5]);
  expect(await Promise.all(rows.map((row) => runAffine(named.url, row)))).toEqual(
    rows.map((row) => row.map((x) => 2 * x + 1)),
  );
  expect(await backendOf(named)).toEqual({ name: 'webgpu', reason: expect.stringMatching(/It was asked for.$/) });
  expect(await named.stop()).toBe(0);

  const auto = await serveAffine([], { ...IN_SOFTWARE, ...pretending(INTEL) });
  expect(await backendOf(auto)).toMatchObject({ name: 'cpu', reason: expect.stringContaining('a software one') });
  expect([warningsOf(auto), auto.stderr()]).toMatchObject([
    [{ message: expect.stringContaining('mesa-vulkan-drivers') }],
    '',
  ]);
});
