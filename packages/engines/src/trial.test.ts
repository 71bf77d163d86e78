import { failure } from '@inferloom/core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openOnBest } from './choose';

const x = (value) => ({ x: { type: 'float32', shape: [1], data: Float32Array.of(value) } });

/** A model that doubles, on a CPU and a GPU that take these times. `onGpu` may change or fail what the GPU gives. */
async function setUp({ cpuMs = 10, gpuMs = 1, onGpu = (y) => y, model = {} } = {}) {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const log = [];
  function candidate(backend, ms, change) {
    async function run({ x: { data } }) {
      now += ms;
      log.push(backend);
      return { y: { data: Float32Array.of(change(2 * data[0])) } };
    }
    const open = async () => log.push(`open ${backend}`) && { run, dispose: async () => log.push(`close ${backend}`) };
    return { backend, engine: 'compiled', reason: 'It works.', start: async () => ({ engine: { open } }) };
  }
  const gpu = { ...candidate('webgpu', gpuMs, onGpu), findDevice: async () => {}, quickMs: 2 };
  const opened = await openOnBest(model, [gpu, candidate('wasm', cpuMs, (y) => y)]);
  const moves = [];
  opened.onMove = ({ backend }) => moves.push(`${backend.name}: ${backend.reason}`);
  const run = async (value) => (await opened.session.run(x(value), ['y'])).y.data[0];
  async function runMany() {
    for (let value = 1; value <= 20; value++) expect(await run(value)).toBe(2 * value);
  }
  return { opened, log, moves, run, runMany };
}

test('the first results come from the CPU, and the later ones from a GPU that is equal and faster', async () => {
  const { log, moves, runMany } = await setUp();
  await runMany();
  expect(log.slice(0, 6)).toEqual(['open wasm', 'wasm', 'wasm', 'wasm', 'wasm', 'open webgpu']);
  expect(log.slice(-5)).toEqual(Array(5).fill('webgpu'));
  expect(moves).toEqual(['webgpu: It takes 1.0 ms on the GPU, and 10.0 ms on WASM.']);
});

test('a quick model never opens on the GPU, and a large one opens nowhere else', async () => {
  const quick = await setUp({ cpuMs: 1 });
  await quick.runMany();
  expect(quick.log).not.toContain('open webgpu');
  expect((await setUp({ model: { expendable: new ArrayBuffer() } })).log).toEqual(['open webgpu']);
});

const fail = (code) => {
  throw failure(code, 'It broke.', 'Mend it.');
};

test.for([
  ['slower', { gpuMs: 9.5 }, 'It takes 9.5 ms on the GPU'],
  ['wrong', { onGpu: (y) => 1.1 * y }, 'Its output "y" differs'],
  ['giving NaN', { onGpu: () => Number.NaN }, 'Its output "y" differs'],
  ['failing', { onGpu: () => fail('device-lost') }, 'It broke.'],
])('a GPU that is %s gives no result, and is closed', async ([, gpu, words]) => {
  const { log, moves, runMany } = await setUp(gpu);
  await runMany();
  expect(moves).toEqual([expect.stringContaining(`wasm: Not webgpu: ${words}`)]);
  expect(log.slice(log.indexOf('close webgpu') + 1)).toSatisfy((rest) => rest.length > 0 && !rest.includes('webgpu'));
});

test('after the move, the CPU takes an input that is too large, and everything once the GPU has failed', async () => {
  const onGpu = (y) => (y === 200 ? fail('over-limit') : y === 400 ? fail('device-lost') : y);
  const { opened, log, moves, run, runMany } = await setUp({ onGpu });
  await runMany();
  log.length = 0;
  expect([await run(100), await run(1), await run(200), await run(1)]).toEqual([200, 2, 400, 2]);
  await opened.session.dispose();
  expect(log).toEqual(['webgpu', 'wasm', 'webgpu', 'webgpu', 'wasm', 'close webgpu', 'wasm', 'close wasm']);
  expect(moves.at(-1)).toContain('wasm: Not webgpu: It broke.');
});
