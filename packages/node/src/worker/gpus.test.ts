import { expect, test } from 'vitest';
import { nodeCandidates } from './engines';
import { isGpuInUse } from './gpus';

/** `files` holds each one's text, or where it points. */
function machine(files = {}, others = {}) {
  const within = (folder) => Object.keys(files).filter((path) => path.startsWith(`${folder}/`));
  return {
    ...{ platform: 'linux', arch: 'x64', env: {}, ...others },
    exists: (path) => path in files,
    list: (folder) => within(folder).map((path) => path.slice(folder.length + 1)),
    read: (path) => files[path] ?? '',
    follow: (path) => files[path] ?? '',
  };
}
const NVIDIA = { '/dev/nvidiactl': '' };
const card = (vendor) => ({ '/dev/dri/renderD128': '', '/sys/class/drm/renderD128/device/vendor': `${vendor}\n` });
const tried = (on, backend = 'auto', format = 'onnx') =>
  nodeCandidates((work) => work(), on)(format, { backend, compile: false }).map((candidate) => candidate.backend);

test.for([
  ['no GPU', machine(), []],
  ["NVIDIA's, in a container", machine(NVIDIA), ['cuda']],
  ["NVIDIA's, on a desktop", machine({ ...NVIDIA, ...card('0x10de') }), ['cuda', 'webgpu']],
  ["NVIDIA's, under WSL", machine({ '/usr/lib/wsl/lib/libcuda.so.1': '' }), ['cuda']],
  ["NVIDIA's, hidden", machine(NVIDIA, { env: { CUDA_VISIBLE_DEVICES: '' } }), []],
  ["NVIDIA's, on Arm", machine(NVIDIA, { arch: 'arm64' }), []],
  ["AMD's", machine(card('0x1002')), ['webgpu']],
  ["a virtual machine's display", machine(card('0x1af4')), []],
  ['Windows', machine({}, { platform: 'win32' }), ['dml']],
  ['Apple silicon', machine({}, { platform: 'darwin', arch: 'arm64' }), ['webgpu', 'coreml']],
])('what auto tries before the CPU with %s', ([, on, gpus]) => {
  expect(tried(on)).toEqual([...gpus, 'cpu', 'wasm']);
  expect(tried(on, 'auto', 'tfjs')).toEqual([...gpus.filter((name) => name === 'webgpu'), 'wasm']);
  expect([tried(on, 'cpu'), tried(on, 'cuda'), tried(on, 'wasm')]).toEqual([['cpu'], ['cuda'], ['wasm']]);
});

test('an adapter is real when its driver holds a device open', () => {
  const holding = (path) => isGpuInUse(machine({ '/proc/self/fd/0': '/dev/null', '/proc/self/fd/21': path }));
  expect(['/dev/dri/renderD128', '/dev/nvidia0', '/dev/udmabuf'].map(holding)).toEqual([true, true, false]);
});

test("the compiler tries an NVIDIA card in a container only if the card's Vulkan driver is there", () => {
  const compiledOn = (driver) =>
    nodeCandidates((work) => work(), machine({ ...NVIDIA, [`/etc/vulkan/icd.d/${driver}_icd.json`]: '' }))('onnx', {
      backend: 'auto',
      compile: true,
    }).map((candidate) => candidate.backend);
  expect(['nvidia', 'lvp'].map(compiledOn)).toEqual([
    ['cuda', 'webgpu', 'cpu', 'wasm', 'wasm'],
    ['cuda', 'cpu', 'wasm', 'wasm'],
  ]);
});
