import { expect } from '@playwright/test';
import { MODELS, REFUSE_SHARED_MEMORY, test } from './hosts-app';

const unavailable = (pattern) => ({
  isOurs: true,
  code: 'backend-unavailable',
  message: expect.stringMatching(pattern),
});

test('P1: a missing .wasm file that is answered with the index page is an error with its URL', async ({ openApp }) => {
  const { origin, run } = await openApp({ missing: /\.wasm$/ });
  for (const [file, binary] of [
    ['affine.onnx', 'ort-wasm'],
    ['graph/model.json', 'tfjs'],
  ]) {
    expect(await run(file)).toEqual(unavailable(`${origin}/dist/assets/${binary}.wasm gave an HTML page`));
  }
});

test("P1: a missing chunk of the worker's script is an error, not a hang", async ({ openApp }) => {
  const { run } = await openApp({ missing: /web\/runtime-/ });
  expect(await run('means.onnx')).toMatchObject({ isOurs: true, code: 'worker-failed' });
});

test("P1: an engine's missing script is an error with its URL too", async ({ openApp }) => {
  for (const script of ['ort-wasm.js', 'ort-wasm-glue.js']) {
    const { origin, run } = await openApp({ missing: new RegExp(script) });
    expect(await run('affine.onnx')).toEqual(unavailable(`${origin}/dist/assets/${script}`));
  }
});

test("P5: a strict CSP is not violated with threads on, and without 'wasm-unsafe-eval' the error names it", async ({
  openApp,
  browserName,
}) => {
  const allowing = await openApp({ policy: "script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'" });
  for (const { engine, file, y } of MODELS)
    expect(await allowing.run(file)).toMatchObject({ engine, y, threads: engine === 'tfjs' ? 1 : 2 });

  const refusing = await openApp({ policy: "script-src 'self'; worker-src 'self'" });
  for (const { file } of MODELS)
    expect(await refusing.run(file)).toEqual(unavailable("'wasm-unsafe-eval' to script-src"));
  // WebKit sends no report of this.
  if (browserName === 'webkit') return;
  // These show that a worker's reports arrive, and that the first page's have had the time to.
  await expect.poll(() => refusing.violations).toContain('script-src wasm-eval');
  expect(allowing.violations).toEqual([]);
});

for (const isolated of [true, false]) {
  test(`P8: where shared memory throws RangeError, one thread is used and the reason is told, ${isolated ? 'with' : 'without'} isolation`, async ({
    openApp,
  }) => {
    const { run } = await openApp({ prelude: REFUSE_SHARED_MEMORY, isolated });
    for (const { engine, file, y } of MODELS.filter(({ engine }) => engine !== 'tfjs')) {
      const threadsReason = expect.stringMatching(
        isolated || engine !== 'compiled' ? /refused the shared memory/ : /not cross-origin isolated/,
      );
      expect(await run(file)).toMatchObject({ engine, y, threads: 1, threadsReason });
    }
    // Memory that is not shared gets a new buffer as it grows, from 16 MB.
    expect(await run('affine.onnx', { rows: 2_000_000 })).toMatchObject({ y: [7, 11, 15] });
  });
}

test('an isolated page with no SharedArrayBuffer, as in WebKitGTK, uses one thread and says why', async ({
  openApp,
}) => {
  const { run } = await openApp({ prelude: 'delete globalThis.SharedArrayBuffer;' });
  const threadsReason = expect.stringContaining('no SharedArrayBuffer');
  for (const { engine, file, y } of MODELS.filter(({ engine }) => engine !== 'tfjs'))
    expect(await run(file)).toMatchObject({ engine, y, threads: 1, threadsReason });
});
