import { join } from 'node:path';
import { expect } from '@playwright/test';
import { build } from 'vite';
import { test } from '../../support/in-page';
import { FIXTURES } from '../../support/paths';

test.describe.configure({ mode: 'serial' });

// Only React's development build mounts twice under StrictMode.
test.beforeAll(() =>
  build({
    configFile: false,
    logLevel: 'error',
    define: { 'process.env.NODE_ENV': '"development"' },
    build: {
      outDir: join(FIXTURES, 'react'),
      minify: false,
      lib: { entry: join(import.meta.dirname, 'react.js'), formats: ['es'], fileName: () => 'react.js' },
    },
  }),
);

test('usePipeline starts one worker under StrictMode, follows the content of its config, and leaves none', async ({
  inPage,
  consoleLines,
}) => {
  const report = await inPage(async ({ url }) => {
    const { mount, until, usePipeline, workers } = await import('/test/browsers/react/mount.js');
    const { oneModel } = await import('/test/conformance/helpers.js');
    const use = ({ model, concurrency }) =>
      usePipeline(model ? oneModel(new URL(url(model))) : null, { threads: 1, concurrency, onRestart() {} });
    const isReady = ({ status }) => status === 'ready';
    const alive = () => workers.filter(({ hasEnded }) => !hasEnded).length;
    const firstOf = async ({ pipeline }) => (await pipeline.run({ x: [[3, 0, 0]] })).y.data[0];

    const view = mount(use, { model: null });
    const idle = (await view.next(() => true)).status;
    view.render({ model: 'affine.onnx' });
    const first = await view.next(isReady);
    const hadProgress = view.seen.some(({ progress }) => progress?.model === 'net');
    view.render({ model: 'affine.onnx' });
    const isKept = (await view.next(() => true)) === first;
    const started = workers.length;
    const results = [await firstOf(first)];

    view.render({ model: 'affine.onnx', concurrency: 2 });
    const onChange = (await view.next(() => true)).status;
    results.push(await firstOf(await view.next(isReady)));
    const old = await firstOf(first).catch(({ code }) => code);

    view.render({ model: 'affine.onnx', concurrency: 2 }, 'hidden');
    await until(() => alive() === 0);
    view.render({ model: 'affine.onnx', concurrency: 2 });
    results.push(await firstOf(await view.next(isReady)));
    view.unmount();
    await until(() => alive() === 0);
    return { idle, hadProgress, isKept, started, onChange, old, results };
  });
  expect(report).toEqual({
    idle: 'idle',
    hadProgress: true,
    isKept: true,
    started: 1,
    onChange: 'loading',
    old: 'disposed',
    results: [7, 7, 7],
  });
  expect(consoleLines.filter((line) => !line.includes('React DevTools'))).toEqual([]);
});

test('a failed load is a state, reload tries again, and unmounting stops a download', async ({ inPage }) => {
  const report = await inPage(async ({ scripted }) => {
    const { mount, until, usePipeline, workers } = await import('/test/browsers/react/mount.js');
    const { oneModel } = await import('/test/conformance/helpers.js');
    const use = ({ model }) => usePipeline(oneModel(model), { threads: 1 });
    const view = mount(use, { model: scripted('html,good', 'affine.onnx') });
    const failed = await view.next(({ status }) => status === 'failed');
    failed.reload();
    await view.next(({ status }) => status === 'ready');
    view.render({ model: scripted('stalled', 'affine.onnx') });
    await view.next(({ progress }) => progress);
    view.unmount();
    await until(() => workers.every(({ hasEnded }) => hasEnded));
    return { message: failed.error.message, started: workers.length };
  });
  expect(report).toEqual({ message: expect.stringContaining('HTML'), started: 3 });
});

test('useStream gives the newest frame of the current camera, and leaves the camera on', async ({ inPage }) => {
  const report = await inPage(async () => {
    const { mount, usePipeline, useStream } = await import('/test/browsers/react/mount.js');
    const { fakeCamera, SIZE } = await import('/test/browsers/video-helpers.js');
    const [small, large] = [fakeCamera(32, 32).stream, fakeCamera(64, 32).stream];
    const heard = new Set();
    const use = ({ camera, label }) =>
      useStream(usePipeline(SIZE).pipeline, camera, { onTimings: () => heard.add(label) });
    const view = mount(use, { camera: small, label: 'first' });
    const widths = [(await view.next(({ outputs }) => outputs)).outputs.width];
    view.render({ camera: small, label: 'second' });
    await view.next(() => heard.has('second'));
    const from = view.seen.length;
    view.render({ camera: large, label: 'second' });
    widths.push((await view.next(({ outputs }) => outputs?.width === 64)).outputs.width);
    view.render({ camera: 'no camera', label: 'second' });
    const { error } = await view.next((state) => state.error);
    view.unmount();
    const early = view.seen.slice(0, from).filter((state) => state.error);
    return { widths, early, code: error.code, isOn: small.active && large.active };
  });
  expect(report).toEqual({ widths: [32, 64], early: [], code: 'invalid-input', isOn: true });
});

test('useStream waits for its gallery, and then gives names', async ({ inPage }) => {
  const report = await inPage(async () => {
    const { mount, useStream } = await import('/test/browsers/react/mount.js');
    const { Matcher } = await import('/dist/web/gallery.js');
    const view = { embedding: Float32Array.from({ length: 128 }, (_, i) => i), space: 'sface', quality: { flags: [] } };
    const matcherOf = (name) => new Matcher({ space: 'sface' }, [{ id: 1, name, embedding: view.embedding }]);
    let streams = 0;
    const pipeline = {
      async *stream(_, { signal }) {
        for (streams++; !signal.aborted; await new Promise((resolve) => setTimeout(resolve, 5)))
          yield { faces: [{ id: 7, ...view }] };
      },
    };
    const announced = [];
    const onNamed = ({ id, name }) => announced.push([id, name]);
    const hook = mount(({ gallery }) => useStream(pipeline, 'camera', { gallery, onNamed }), {});
    await hook.next(() => true);
    await new Promise((resolve) => setTimeout(resolve, 50));
    const early = streams;
    for (const name of ['Ada', 'Grace']) {
      hook.render({ gallery: matcherOf(name) });
      await hook.next(({ outputs }) => outputs?.faces[0].match?.name === name);
    }
    hook.unmount();
    return { early, announced };
  });
  expect(report).toEqual({
    early: 0,
    announced: [
      [7, 'Ada'],
      [7, 'Grace'],
    ],
  });
});
