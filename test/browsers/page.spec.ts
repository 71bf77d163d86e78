import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from '@playwright/test';
import { test } from '../support/in-page';
import { kept } from '../support/kept';
import { CLI, FIXTURES, MODEL_CACHE } from '../support/paths';

for (const isolated of [true, false]) {
  test.describe(() => {
    test.use({ isolated });

    test(`P6: four threads asked for ${isolated ? 'with' : 'without'} isolation give the same faces, and the real count`, async ({
      inPage,
      consoleLines,
    }) => {
      const backend = await inPage(async ({ createFaces, url, reference }) => {
        const { expectSameFaces } = await import('/test/conformance/helpers.js');
        const pipeline = await createFaces(undefined, { threads: 4 });
        const { faces } = await pipeline.run({ image: url('group.png') });
        expectSameFaces(faces, reference.faces.main['group.png'], { pixels: 0.01, similarity: 0.99999 }, 'group');
        return pipeline.backend;
      });
      expect(backend.threads).toBe(isolated ? 4 : 1);
      expect(backend.threadsReason).toContain(isolated ? 'asked' : 'Cross-Origin-Embedder-Policy');
      expect(consoleLines).toEqual([]);
    });
  });
}

test('a second visit runs the stored artifact, and compiles again once that is damaged', async ({
  inPage,
  page,
  browserName,
}) => {
  test.skip(
    browserName === 'webkit',
    "WebDriver's session is private, and WebKit then drops a cache that nothing holds",
  );
  /** Removes the models' files from the cache, or cuts the first part of each artifact. It gives the files downloaded. */
  const visit = (change) =>
    inPage(async ({ createFaces, url, reference }, change) => {
      const { expectSameFaces } = await import('/test/conformance/helpers.js');
      const cache = await caches.open('inferloom-models');
      for (const key of await cache.keys()) {
        if (change === 'remove' && !key.url.includes('inferloom-')) await cache.delete(key);
        if (change === 'cut' && /inferloom-compiled=.*\.0$/.test(key.url)) await cache.put(key, new Response('cut'));
      }
      const downloaded = new Set();
      const onProgress = ({ model, cached }) => cached || downloaded.add(model);
      const pipeline = await createFaces(undefined, { backend: 'wasm', onProgress });
      const { faces } = await pipeline.run({ image: url('group.png') });
      expectSameFaces(faces, reference.faces.main['group.png'], { pixels: 0.01, similarity: 0.99999 }, 'group');
      await pipeline.dispose();
      return downloaded.has('embedder');
    }, change);
  expect(await visit()).toBe(true);
  await page.reload();
  expect([await visit('remove'), await visit('cut')]).toEqual([false, true]);
});

test('with no adapter, auto falls back quietly and a named WebGPU is an error', async ({ inPage, consoleLines }) => {
  const backend = await inPage(async ({ create, url, expectError }) => {
    const { oneModel } = await import('/test/conformance/helpers.js');
    if (await navigator.gpu?.requestAdapter()) return undefined;
    await expectError(create(oneModel(url('affine.onnx')), { backend: 'webgpu' }), 'backend-unavailable', 'WebGPU');
    return (await create(oneModel(url('affine.onnx')), { backend: 'auto' })).backend;
  });
  test.skip(!backend, 'needs a browser without a GPU');
  expect(backend).toMatchObject({ name: 'wasm', reason: expect.stringContaining('Not webgpu') });
  expect(consoleLines).toEqual([]);
});

test.describe(() => {
  test.use({ isolated: false });

  test("P7: another origin's <img> needs CORS, and the error says so", async ({ inPage }) => {
    const width = await inPage(async ({ create, expectError }, other) => {
      const { DECODE } = await import('/test/conformance/helpers.js');
      const pipeline = await create(DECODE);
      const tainted = Object.assign(new Image(), { src: `${other}/fixtures/portrait.png` });
      await expectError(
        pipeline.run({ image: tainted }),
        'invalid-image',
        'crossorigin',
        'Access-Control-Allow-Origin',
      );
      const canvas = document.createElement('canvas');
      canvas.getContext('2d').drawImage(tainted, 0, 0);
      await expectError(pipeline.run({ image: canvas }), 'invalid-image', 'crossorigin');
      const refused = Object.assign(new Image(), { crossOrigin: 'anonymous', src: `${other}/fixtures/portrait.png` });
      await expectError(pipeline.run({ image: refused }), 'invalid-image', 'Access-Control-Allow-Origin');
      const allowed = Object.assign(new Image(), { crossOrigin: 'anonymous', src: `${other}/cors/portrait.png` });
      return (await pipeline.run({ image: allowed })).image.width;
    }, process.env.ISOLATED_ORIGIN);
    expect(width).toBe(160);
  });
});

test('P2: after HTML in place of the model nothing is cached, and a reload works', async ({
  inPage,
  page,
  browserName,
}) => {
  test.skip(
    browserName === 'webkit',
    "WebDriver's session is private, and WebKit then drops a cache that nothing holds",
  );
  const source = await inPage(async ({ create, scripted, expectError }) => {
    const { oneModel } = await import('/test/conformance/helpers.js');
    const address = scripted('html,good', 'affine.onnx');
    await expectError(create(oneModel(address)), 'invalid-model', 'HTML');
    return address;
  });
  const cached = () =>
    page.evaluate(async () => (await (await caches.open('inferloom-models')).keys()).map(({ url }) => url));
  expect(await cached()).toEqual([]);
  await page.reload();
  const y = await inPage(async ({ create }, address) => {
    const { oneModel } = await import('/test/conformance/helpers.js');
    return [...(await (await create(oneModel(address))).run({ x: [[1, 2, 3]] })).y.data];
  }, source);
  expect(y).toEqual([3, 5, 7]);
  expect(await cached()).toEqual([`${source}?inferloom-index`, source]);
});

test('P12: every kind of picture gives the same pixels twice, stays usable, and is not read on the main thread', async ({
  inPage,
}) => {
  const { digests, expected, intact } = await inPage(async ({ create, url, bytes, expectError }) => {
    const { DECODE, sha256 } = await import('/test/conformance/helpers.js');
    const pipeline = await create(DECODE);
    const element = Object.assign(new Image(), { src: url('portrait.png') });
    const bitmap = await createImageBitmap(new Blob([await bytes('portrait.png')]));
    const [canvas, offscreen] = [
      Object.assign(document.createElement('canvas'), { width: 160, height: 192 }),
      new OffscreenCanvas(160, 192),
    ];
    for (const each of [canvas, offscreen]) each.getContext('2d').drawImage(bitmap, 0, 0);
    const imageData = canvas.getContext('2d').getImageData(0, 0, 160, 192);
    const frame = new VideoFrame(bitmap, { timestamp: 0 });
    const expected = await sha256(imageData.data);
    for (const { prototype } of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
      prototype.drawImage = prototype.getImageData = undefined;
    }

    const digests = {};
    for (const [name, image] of Object.entries({ element, bitmap, canvas, offscreen, imageData, frame })) {
      for (const turn of [1, 2]) digests[`${name} ${turn}`] = await sha256((await pipeline.run({ image })).image.data);
    }
    const intact = [bitmap.width, frame.displayWidth, (await sha256(imageData.data)) === expected];
    // A frame may be closed as soon as the call has returned.
    const pending = pipeline.run({ image: frame });
    frame.close();
    digests.closed = await sha256((await pending).image.data);
    await expectError(pipeline.run({ image: frame }), 'invalid-image', 'VideoFrame');
    await expectError(pipeline.run({ image: Object.assign(canvas, { width: 0 }) }), 'invalid-image', 'width');
    return { digests, expected, intact };
  });
  expect(digests).toEqual(Object.fromEntries(Object.keys(digests).map((name) => [name, expected])));
  expect(intact).toEqual([160, 160, true]);
});

test('an <img> goes to the worker as its file, or as a bitmap when the file is no longer at hand', async ({
  inPage,
  browserName,
}) => {
  // WebKit has applied a profile by the time that the picture is in an element.
  const photo = browserName === 'webkit' ? 'portrait.png' : 'portrait-p3.png';
  const results = await inPage(async ({ create, url, bytes }, photo) => {
    const { DECODE, sha256 } = await import('/test/conformance/helpers.js');
    const pipeline = await create(DECODE);
    const digest = async (image) => sha256((await pipeline.run({ image })).image.data);
    const expected = await digest(url(photo));
    const blob = new Blob([await bytes(photo)], { type: 'image/png' });
    const elements = [url(photo), URL.createObjectURL(blob), URL.createObjectURL(blob)].map((src) =>
      Object.assign(new Image(), { src }),
    );
    await Promise.all(elements.map((element) => element.decode()));
    URL.revokeObjectURL(elements[2].src);

    let decodedHere = 0;
    const original = createImageBitmap;
    window.createImageBitmap = (...given) => ++decodedHere && original(...given);
    const found = [];
    for (const element of elements) found.push([(await digest(element)) === expected, decodedHere]);
    return found;
  }, photo);
  expect(results).toEqual([
    [true, 0],
    [true, 0],
    [true, 1],
  ]);
});

test('P16: all eight EXIF orientations give the upright face, as an <img> and as an upload', async ({
  inPage,
  page,
}) => {
  await page.setInputFiles(
    'input',
    [1, 2, 3, 4, 5, 6, 7, 8].map((orientation) => join(FIXTURES, `exif-${orientation}.jpg`)),
  );
  const checked = await inPage(async ({ createFaces, url, reference }) => {
    const { expectSameFaces } = await import('/test/conformance/helpers.js');
    const pipeline = await createFaces();
    const { files } = document.querySelector('input');
    for (const file of files) {
      for (const image of [file, Object.assign(new Image(), { src: url(file.name) })]) {
        const { faces } = await pipeline.run({ image });
        expectSameFaces(faces, reference.faces.main['portrait.png'], { pixels: 2, similarity: 0.99 }, file.name);
      }
    }
    return files.length;
  });
  expect(checked).toBe(8);
});

test('a page fetches only the engine that its models need, and an import alone fetches nothing', async ({
  inPage,
  page,
}) => {
  const assets = new Set();
  page.context().on('request', (request) => assets.add(/dist\/assets\/(.*)/.exec(request.url())?.[1]));
  const fetched = () => [...assets].filter(Boolean).sort();
  const load = (model) =>
    inPage(
      async ({ create, url }, name) =>
        void (await create((await import('/test/conformance/helpers.js')).oneModel(url(name)))),
      model,
    );

  await inPage(() => {});
  expect([fetched(), page.workers()]).toEqual([[], []]);
  await load('means.onnx');
  expect(fetched()).toEqual([]);
  await load('affine.onnx');
  expect(fetched()).toEqual(['engines-onnx-web.js', 'ort-wasm-glue.js', 'ort-wasm.js', 'ort-wasm.wasm']);
  assets.clear();
  await load('graph/model.json');
  expect(fetched()).toEqual(['engines-tfjs-engine.js', 'formats-tfjs-read.js', 'tfjs.wasm']);
});

test('a worker whose script is missing is an error, not a hang', async ({ inPage }) => {
  const code = await inPage(async ({ create, expectError }) => {
    const { DECODE } = await import('/test/conformance/helpers.js');
    const worker = () => new Worker('/no-such-worker.js', { type: 'module' });
    return (await expectError(create(DECODE, { worker }), 'worker-failed', 'did not load')).code;
  });
  expect(code).toBe('worker-failed');
});

test('classify runs from a folder made by "inferloom pull", as it does in Node', async ({ inPage }) => {
  const cli = (...args) =>
    promisify(execFile)(process.execPath, [CLI, ...args], { env: { ...process.env, INFERLOOM_CACHE: MODEL_CACHE } });
  const mirror = join(FIXTURES, 'mirror');
  const stdout = await kept(join(FIXTURES, 'classified.json'), async () => {
    await cli('pull', 'classify', mirror);
    return (await cli('run', 'classify', join(FIXTURES, 'landscape.jpg'), '--mirror', mirror, '--json')).stdout;
  });
  const labels = await inPage(async ({ create, url }) => {
    const { classify } = await import('inferloom/vision');
    return (await (await create(classify(), { mirror: '/fixtures/mirror' })).run({ image: url('landscape.jpg') }))
      .labels;
  });
  expect(labels[0].label).toBe('alp');
  expect(labels).toEqual(
    JSON.parse(stdout).outputs.labels.map(({ label, score }) => ({ label, score: expect.closeTo(score, 3) })),
  );
});

test("a frame's memory is used again only once nothing reads it", async ({ inPage }) => {
  const { alone, together, kept } = await inPage(async ({ createFaces, create, bytes }) => {
    const photo = await createImageBitmap(new Blob([await bytes('portrait.png')]));
    const frames = [0, 12, 24].map((shift) => {
      const canvas = new OffscreenCanvas(200, 200);
      const context = canvas.getContext('2d');
      context.fillStyle = `rgb(${shift} 100 200)`;
      context.fillRect(0, 0, 200, 200);
      context.drawImage(photo, shift + 1, 4);
      return canvas;
    });
    const pipeline = await createFaces();
    const embed = async (image) => [...(await pipeline.run({ image })).faces[0].embedding];
    const alone = [];
    for (const frame of frames) alone.push(await embed(frame.getContext('2d').getImageData(0, 0, 200, 200)));
    const { DECODE } = await import('/test/conformance/helpers.js');
    const echo = await create(DECODE);
    const echoed = await Promise.all(frames.map((image) => echo.run({ image })));
    return {
      alone,
      together: await Promise.all([...frames, ...frames, ...frames].map(embed)),
      kept: echoed.map(({ image }) => [...image.data.subarray(0, 4)]),
    };
  });
  expect(together).toEqual([...alone, ...alone, ...alone]);
  expect(kept).toEqual([0, 12, 24].map((red) => [red, 100, 200, 255]));
});
