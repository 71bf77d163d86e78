import { expect } from '@playwright/test';
import { GraphBuilder } from '../support/graph-builder';
import { test } from '../support/in-page';
import { lacking } from '../support/paths';

test('each kernel gives the same bytes as its CPU form, over seeded sizes', async ({ inPage, consoleLines }) => {
  const { differing, compared, framesSent } = await inPage(async ({ create, url }) => {
    const { digestOf } = await import('/test/conformance/helpers.js');
    const { askGpu, watchedWorker } = await import('/test/browsers/gpu-helpers.js');
    const step = (use, settings, more) => ({ use, with: settings, in: { image: 'image', ...more } });
    const steps = {
      nearest: step('image.resize', { size: [31, 77], filter: 'nearest' }),
      bilinear: step('image.resize', { size: [90, 13] }),
      contain: step('image.resize', { size: 41, resize: 'contain', filter: 'triangle', pad: 114 }),
      cover: step('image.resize', { size: [20, 33], resize: 'cover', filter: 'bicubic', cropFraction: 0.9 }),
      crop: step('image.crop', {}, { box: 'box' }),
      warp: step('image.warp', { size: [57, 49] }, { matrix: 'matrix' }),
      planes: step('image.toTensor', { size: [9, 7], colour: 'bgr', mean: [1, 2, 3], scale: [57, 58, 59] }),
      grey: step('image.toTensor', { size: 5, colour: 'grey', layout: 'nhwc', type: 'uint8' }),
      echo: { use: 'model.run', with: { model: 'echo' }, in: { input: 'planes.tensor' } },
      assess: step('faces.assess', {}, { box: 'box', landmarks: 'points' }),
    };
    const pictures = ['nearest', 'bilinear', 'contain', 'cover', 'crop', 'warp'].map((name) => [name, `${name}.image`]);
    const config = {
      inputs: { image: 'image', box: 'json', matrix: 'number[]', points: 'json' },
      models: { echo: url('echo-picture.onnx') },
      steps,
      outputs: {
        ...Object.fromEntries(pictures),
        frame: 'image',
        grey: 'grey.tensor',
        planes: 'echo.y',
        sharpness: 'assess.quality.sharpness',
      },
    };
    const [gpu, cpu] = [
      await create(config, { worker: watchedWorker }),
      await create(config, { backend: 'wasm', compile: false }),
    ];

    let state = 7;
    const random = () => {
      state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
      return state / 2 ** 32;
    };
    const result = { differing: [], compared: 0 };
    for (let round = 0; round < 12; round++) {
      const [width, height] = round === 0 ? [1, 1] : [1 + Math.floor(random() * 130), 1 + Math.floor(random() * 130)];
      // Opaque or clear, since a canvas rounds what lies between.
      const data = Uint8ClampedArray.from({ length: width * height * 4 }, (_, i) =>
        i % 4 < 3 ? random() * 255 : random() < 0.9 ? 255 : 0,
      );
      const pixels = new ImageData(data, width, height);
      const matrix = [
        random() + 0.3,
        random() - 0.5,
        random() * 20 - 10,
        random() - 0.5,
        random() + 0.3,
        random() * 20 - 10,
      ];
      const inputs = { box: { x: width / 4, y: -2, width: width / 2, height: height / 2 + 2 }, matrix, points: [] };
      const found = await gpu.run({ ...inputs, image: round % 2 ? pixels : await createImageBitmap(pixels) });
      const expected = await cpu.run({ ...inputs, image: pixels });
      const [ours, theirs] = await Promise.all(
        [found, expected].map(async ({ sharpness, ...rest }) => ({ sharpness, ...(await digestOf(rest)) })),
      );
      for (const name of Object.keys(theirs)) {
        result.compared++;
        if (ours[name] !== theirs[name]) result.differing.push(`${name} of ${width}×${height}`);
      }
    }
    return { ...result, ...(await askGpu()) };
  });
  expect({ differing, compared, framesSent, consoleLines }).toEqual({
    differing: [],
    compared: 120,
    framesSent: 6,
    consoleLines: [],
  });
});

test('a frame goes to the GPU once, and little more than its faces comes back', async ({ inPage, consoleLines }) => {
  test.skip(Boolean(lacking('data', 'slow')), lacking('data', 'slow'));
  test.setTimeout(600_000);
  const { found, expected, counts } = await inPage(async ({ createFaces, bytes, url, reference }) => {
    const { askGpu, watchedWorker } = await import('/test/browsers/gpu-helpers.js');
    // Large enough for a second level of the pyramid, and so for the halving kernel.
    const frame = new OffscreenCanvas(250, 230);
    frame.getContext('2d').drawImage(await createImageBitmap(new Blob([await bytes('portrait.png')])), 40, 20);
    const firstView = async (pipeline, onFrame) => {
      const frames = (function* () {
        for (;;) yield frame;
      })();
      let seen = 0;
      for await (const { faces } of pipeline.stream(frames, { everyFrame: true })) {
        seen++;
        await onFrame?.();
        const [{ box, embedding, quality }] = faces;
        if (embedding) return { seen, box, quality, embedding: [...embedding] };
      }
    };
    const models = { detector: url(reference.models.detector), embedder: url('tiny-embedder.onnx') };
    const cpu = await firstView(await createFaces(undefined, { models, backend: 'wasm' }, { track: true }));
    const pipeline = await createFaces(undefined, { models, worker: watchedWorker }, { track: true });
    await askGpu();
    const each = [];
    const found = await firstView(pipeline, async () => each.push(await askGpu()));
    return { expected: cpu, found, counts: each };
  });
  expect(found.box).toEqual(
    Object.fromEntries(Object.entries(expected.box).map(([key, value]) => [key, expect.closeTo(value, 1)])),
  );
  expect(found.quality.sharpness).toBeCloseTo(expected.quality.sharpness, 2);
  expect(found.embedding.reduce((sum, value, i) => sum + value * expected.embedding[i], 0)).toBeGreaterThan(0.999);
  expect(counts.reduce((sum, { framesSent }) => sum + framesSent, 0)).toBe(found.seen);
  // The frame is 230,000 bytes, an aligned crop 90,000, and the detector's outputs 91,000.
  // What is written is the kernels' parameters, and once their constants.
  expect(Math.max(...counts.map(({ mostBytesWritten }) => mostBytesWritten))).toBeLessThan(40_000);
  // The two levels' rows are 19,224 bytes, and this face scores low enough for a second look, which has rows too.
  expect(counts[0].bytesRead).toBeLessThan(35_000);
  expect(consoleLines).toEqual([]);
});

test("only a model's output is read back, and a steady frame makes nothing and submits once", async ({ inPage }) => {
  const counts = await inPage(async ({ create, url, bytes }) => {
    const { askGpu, meansOf, watchedWorker } = await import('/test/browsers/gpu-helpers.js');
    const pipeline = await create(meansOf(url('means.onnx')), { worker: watchedWorker });
    const file = new Blob([await bytes('group.png')]);
    async function* frames() {
      const bitmap = await createImageBitmap(file);
      for (let i = 0; i < 15; i++) yield i % 2 ? createImageBitmap(bitmap) : new VideoFrame(bitmap, { timestamp: i });
    }
    let seen = 0;
    for await (const _ of pipeline.stream(frames(), { everyFrame: true })) if (++seen === 5) await askGpu();
    return askGpu();
  });
  expect(counts.framesSent).toBe(10);
  // Three means, in a vector of four.
  expect(counts).toMatchObject({ bytesRead: 10 * 16, buffersMade: 0, objectsMade: 0, submissions: 10, reads: 10 });
});

test('a batch of pictures reaches a model in any layout or type', async ({ inPage }) => {
  const found = await inPage(async ({ create, url }) => {
    const through = (model, settings) => ({
      forEach: 'images',
      steps: {
        pixels: { use: 'image.toTensor', with: { size: 4, ...settings }, in: { image: 'item' } },
        net: { use: 'model.run', with: { model }, in: { input: 'pixels.tensor' } },
      },
      outputs: { means: 'net.means' },
    });
    const pipeline = await create({
      inputs: { images: 'image[]' },
      models: { planes: url('means.onnx'), rows: url('means-nhwc.onnx') },
      steps: {
        planes: through('planes'),
        bytes: through('planes', { type: 'uint8' }),
        rows: through('rows', { layout: 'nhwc' }),
      },
      outputs: { planes: 'planes', bytes: 'bytes', rows: 'rows' },
    });
    const images = [10, 40].map((red) => new ImageData(Uint8ClampedArray.of(red, 20, 30, 255), 1, 1));
    return Object.values(await pipeline.run({ images })).map((items) => items.flatMap(({ means }) => [...means.data]));
  });
  expect(found).toEqual(Array(3).fill([10, 20, 30, 40, 20, 30]));
});

test('frames go on while deferred work on the GPU is stalled, until it is 32 frames behind', async ({ inPage }) => {
  const graph = new GraphBuilder();
  const wide = graph.op('Conv', [
    graph.input('x', ['n', 3, 4, 4]),
    graph.constant(new Float32Array(384).fill(1), [8, 3, 4, 4]),
  ]);
  graph.output('y', wide, ['n', 8, 1, 1]);
  const found = await inPage(
    async ({ create, url }, bytes) => {
      const { askGpu, meansOf, watchedWorker } = await import('/test/browsers/gpu-helpers.js');
      const config = meansOf(url('means.onnx'));
      const wide = { use: 'model.run', with: { model: 'wide' }, in: { input: 'own.tensor' } };
      config.models.wide = Uint8Array.from(bytes);
      config.steps.count = { use: 'test.count' };
      config.steps.later = {
        defer: 'count.frames',
        steps: { own: config.steps.pixels, wide },
        outputs: { y: 'wide.y' },
      };
      config.outputs.later = 'later.y';
      const pipeline = await create(config, { worker: watchedWorker });
      await askGpu('stall');
      const stream = pipeline.stream(Array(40).fill(new ImageData(4, 4)), { everyFrame: true })[Symbol.asyncIterator]();
      for (let frame = 0; frame < 32; frame++) await stream.next();
      const next = stream.next().then(() => 'went on');
      const whileStalled = await Promise.race([next, new Promise((resolve) => setTimeout(resolve, 300, 'waited'))]);
      await askGpu('resume');
      return [whileStalled, await next];
    },
    [...graph.finish().bytes],
  );
  expect(found).toEqual(['waited', 'went on']);
});

test('deferred work on the GPU carries on after a lost device, in a new epoch', async ({ inPage }) => {
  test.skip(Boolean(lacking('slow')), lacking('slow'));
  const arrivals = await inPage(async ({ create, url }) => {
    const { askGpu, meansOf, watchedWorker } = await import('/test/browsers/gpu-helpers.js');
    const { steps, outputs, ...rest } = meansOf(url('means.onnx'));
    const config = {
      ...rest,
      steps: { later: { defer: 'image.width', steps, outputs }, count: { use: 'test.count' } },
      outputs: { means: 'later.means', epoch: 'count.epoch' },
    };
    const frames = Array(5000).fill(new ImageData(new Uint8ClampedArray(64).fill(255), 4, 4));
    const seen = new Set();
    for await (const { means, epoch } of (await create(config, { worker: watchedWorker })).stream(frames, {
      everyFrame: true,
    })) {
      await new Promise((resolve) => setTimeout(resolve, 20));
      if (!means) continue;
      if (seen.size === 0) void askGpu('destroy');
      seen.add(`${epoch}: ${means.data}`);
      if (epoch > 0) break;
    }
    return [...seen];
  });
  expect(arrivals).toEqual(['0: 255,255,255', '1: 255,255,255']);
});

test('P13: when the device is destroyed, a stream never gives zeros, carries on, and an event says so', async ({
  inPage,
}) => {
  const { means, restarts, next } = await inPage(async ({ create, url }) => {
    const { askGpu, meansOf, watchedWorker } = await import('/test/browsers/gpu-helpers.js');
    const restarts = [];
    const pipeline = await create(meansOf(url('means.onnx')), {
      worker: watchedWorker,
      onRestart: ({ code }) => restarts.push(code),
    });
    const image = new ImageData(new Uint8ClampedArray(64).fill(255), 4, 4);
    const frames = (function* () {
      for (;;) yield image;
    })();
    const means = [];
    let afterwards = 0;
    for await (const result of pipeline.stream(frames, { everyFrame: true })) {
      // Not awaited, so that it strikes in the middle of a frame.
      if (means.push(String(result.means.data)) === 3) void askGpu('destroy');
      if (restarts.length > 0 && ++afterwards === 3) break;
    }
    await askGpu('destroy');
    const outcome = await pipeline.run({ image }).then(
      ({ means }) => String(means.data),
      ({ code }) => code,
    );
    return {
      means: [...new Set(means)],
      restarts: [...restarts],
      next: [outcome, String((await pipeline.run({ image })).means.data)],
    };
  });
  expect([means, restarts[0]]).toEqual([['255,255,255'], 'device-lost']);
  expect(next).toEqual([expect.stringMatching(/^(device-lost|255,255,255)$/), '255,255,255']);
});
