import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { openGallery } from 'inferloom/gallery';
import { decodeValue } from '../../packages/core/src/values/wire';
import { oneModel } from '../conformance/helpers.js';
import { checkpointOf, configsOf, shapesOf, variants } from '../oracles/vision/tiny-resnet';
import { needsChromium } from '../support/browsers';
import { FACE_MODELS } from '../support/fixtures';
import { test as base } from '../support/in-page';
import { FIXTURES, lacking, ROOT } from '../support/paths';
import { startServer } from '../support/serve';

const TOKEN = 'a-secret';
/** These models have no hashes, so the server takes them from the page's own addresses. */
const fromSite = (name, file) => ['--model', `${name}=${process.env.ISOLATED_ORIGIN}/fixtures/${file}`];
const FACES = ['-c', 'faces', ...Object.entries(FACE_MODELS).flatMap(([name, file]) => fromSite(name, file))];
const RESNET = 'resnet/model.safetensors';
const GALLERY = join(FIXTURES, 'server-gallery.json');
/** The side of dlib's crops, and of the ResNet's. They cross as three bytes a pixel. */
const [CROP, RESNET_SIDE] = [150, 224];

const ADMIN_TOKEN = 'an-admin-secret';
const serve = (...args) =>
  startServer([...args, '--workers', '1', '--threads', '1', '--no-cache', '--cors', process.env.ISOLATED_ORIGIN], {
    env: { INFERLOOM_ADMIN_TOKENS: ADMIN_TOKEN },
  });

const test = base.extend({
  /** Every request of the page and its workers. */
  async requests({ page }, use) {
    const requests = [];
    page.on('request', (request) => requests.push(request));
    await use(requests);
  },
});
test.use({ backend: 'wasm' });

const fetched = (requests, pattern) => requests.map((request) => request.url()).filter((url) => pattern.test(url));
const posted = (requests, pattern = /\/offload\/\w+$/) =>
  requests.filter((request) => request.method() === 'POST' && pattern.test(request.url()));
const slow = () => test.skip(Boolean(lacking('slow')), lacking('slow'));

let running: Awaited<ReturnType<typeof serve>>;
let server: { url: string; token: string };

test.beforeAll(async () => {
  const [variant] = Object.values(variants);
  mkdirSync(join(FIXTURES, 'resnet'), { recursive: true });
  writeFileSync(join(FIXTURES, RESNET), checkpointOf(shapesOf(variant)));
  for (const [name, json] of Object.entries(configsOf(variant)))
    writeFileSync(join(FIXTURES, 'resnet', name), JSON.stringify(json));
  writeFileSync(join(FIXTURES, 'int64.json'), JSON.stringify(oneModel('echo-int64.onnx')));

  const { faces } = (await (await fetch(`${process.env.PLAIN_ORIGIN}/fixtures/reference.json`)).json()) as never;
  const gallery = await openGallery(GALLERY);
  await gallery.enrol('Ada', faces.main['portrait.png']);
  await gallery.close();

  const others = ['-c', 'classify', ...fromSite('classifier', RESNET), '-c', 'int64.json'];
  running = await serve(...FACES, ...others, '--share', '--gallery', GALLERY, '--token', TOKEN);
  server = { url: running.url, token: TOKEN };
});
test.afterAll(() => running?.stop('SIGKILL'));

test('the page detects and the server embeds: the same results, from crops alone', async ({
  inPage,
  requests,
  consoleLines,
}) => {
  needsChromium('bodies');
  const { count, networks, placements, models } = await inPage(async ({ createFaces, url, reference }, server) => {
    const { expectSameFaces } = await import('/test/conformance/helpers.js');
    const pipeline = await createFaces(undefined, { server }, { embedOn: 'server' });
    const networks = [];
    const facesIn = async (photo) =>
      (await pipeline.run({ image: url(photo) }, { onTimings: ({ network }) => networks.push(network) })).faces;
    const [found, local] = [await facesIn('group.png'), reference.faces.main['group.png']];
    expectSameFaces(found, local, { pixels: 0.01, similarity: 0.9999 }, 'offloaded');
    const { expect } = await import('chai');
    expect(found.map(({ space }) => space)).to.deep.equal(local.map(({ space }) => space));
    expect(await facesIn('blank.png')).to.deep.equal([]);
    return { count: found.length, networks, placements: pipeline.placements, models: pipeline.backend.models };
  }, server);

  expect(placements).toEqual([{ step: 'people.vector', on: 'server', reason: 'It was asked for.' }]);
  expect([Object.keys(models), fetched(requests, /face_recognition/), consoleLines]).toEqual([['detector'], [], []]);
  const [offer, work, ...others] = posted(requests, /./);
  expect([offer.postDataBuffer().length < 500, others], 'the blank photo sent nothing').toEqual([true, []]);
  const body = work.postDataBuffer();
  expect(networks).toEqual([{ requests: 1, sentBytes: body.length, receivedBytes: expect.any(Number) }, undefined]);
  expect(count).toBeGreaterThan(1);
  expect(decodeValue(body)).toEqual(Array(count).fill([expect.objectContaining({ width: CROP, height: CROP })]));
  expect(body.length - count * CROP * CROP * 3).toBeLessThan(count * 400);
});

test('a stream goes on when its server is killed, and goes back when that returns', async ({
  inPage,
  page,
  requests,
}) => {
  let own = await serve(...FACES, '--offload-only', '--run-on', 'vector=server');
  const { url } = own;
  await page.exposeFunction('kill', () => own.stop('SIGKILL'));
  await page.exposeFunction('revive', async () => {
    own = await serve(...FACES, '--offload-only', '--run-on', 'vector=server', '--port', new URL(url).port);
  });
  await page.exposeFunction('countDownloads', () => fetched(requests, /face_recognition_model\.bin/).length);
  const seen = await inPage(async (runtime, url) => {
    const { Matcher, nameFaces } = await import('inferloom/gallery');
    const draw = await (await import('/test/conformance/stage.js')).openStage(runtime);
    const moves = [];
    const options = { server: { url, fallback: 'local' }, onPlacement: ({ on }) => moves.push(on) };
    const pipeline = await runtime.createFaces(undefined, options, { track: true, embedOn: 'server' });
    const [ada] = runtime.reference.faces.main['portrait.png'];
    let [picture, items] = [];
    const frames = (function* () {
      for (;;) yield picture;
    })();
    const onTimings = ({ network, models }) => {
      items.server += network?.requests ?? 0;
      items.local += models.embedder.items;
    };
    const matcher = new Matcher({ space: ada.space }, [{ id: 1, name: 'Ada', ...ada }]);
    const stream = nameFaces(pipeline.stream(frames, { everyFrame: true, onTimings }), matcher);
    /** Shows someone until they have been embedded three times, and says where that was. */
    async function meet(person) {
      [picture, items] = [draw({ [person]: [200, 80] }), { server: 0, local: 0 }];
      for (;;) {
        const [face] = (await stream.next()).value.faces;
        if (items.server + items.local >= 3 && face.views.length >= 3)
          return {
            on: Object.keys(items)
              .filter((side) => items[side] > 0)
              .join(),
            name: face.match?.name,
          };
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
    }
    const before = { ...(await meet('A')), downloads: await countDownloads() };
    await kill();
    const during = await meet('B');
    await revive();
    for (let turn = 0; (await meet(turn % 2 ? 'A' : 'C')).on !== 'server'; ) turn++;
    const after = await meet('B');
    await stream.return();
    return { before, during, after, moves };
  }, url).finally(() => own.stop('SIGKILL'));
  expect(seen).toEqual({
    before: { on: 'server', name: undefined, downloads: 0 },
    during: { on: 'local', name: 'Ada' },
    after: { on: 'server', name: 'Ada' },
    moves: ['local', 'server'],
  });
});

test("one config: a detector and a user's step in the page, and a ResNet on the server for each box", async ({
  inPage,
  requests,
}) => {
  slow();
  needsChromium('bodies');
  const own = await serve(
    '-c',
    join(ROOT, 'test/browsers/offload.yaml'),
    '--offload-only',
    ...fromSite('classifier', RESNET),
  );
  const run = (options) =>
    inPage(async ({ create, url, worker, reference }, options) => {
      const models = { detector: url(reference.models.detector) };
      const pipeline = await create('/test/browsers/offload.yaml', { worker, models, ...options });
      return (await pipeline.run({ image: url('group.png') })).things;
    }, options);
  const things = await run({ server: { url: own.url } }).finally(() => own.stop('SIGKILL'));
  expect([things.length > 1, posted(requests).length, fetched(requests, /fixtures\/resnet/)]).toEqual([true, 1, []]);
  expect(posted(requests)[0].postDataBuffer().length / things.length / RESNET_SIDE ** 2).toBeCloseTo(3, 1);
  for (const { box } of things) expect(box.width).toBe(box.height);
  expect(things).toEqual((await run({ runOn: { guess: 'local' } })).map(roughly));
});

const roughly = ({ labels, ...rest }) => ({
  ...rest,
  labels: labels.map(({ label, score }) => ({ label, score: expect.closeTo(score, 4) })),
});

test('classify() on the server, from a page that loads no engine', async ({ inPage, requests }) => {
  const run = (options) =>
    inPage(
      async ({ create, url }, { runOn, server, model }) => {
        const { classify } = await import('inferloom/vision');
        const pipeline = await create(classify({ classifier: url(model), runOn, topK: 3 }), { server });
        return { backend: pipeline.backend.name, ...(await pipeline.run({ image: url('portrait.png') })) };
      },
      { ...options, model: RESNET },
    );
  const offloaded = await run({ runOn: 'server', server });
  const assets = fetched(requests, /\/dist\/assets\/|helper-thread|fixtures\/resnet/);
  expect(assets.map((url) => url.split('/').at(-1))).toEqual(['runtime-offload-offloader.js']);
  expect(offloaded).toEqual({ ...roughly(await run({})), backend: 'none' });
});

test('P14: int64 keeps its values on the way to the server and back', async ({ inPage }) => {
  const results = await inPage(async ({ create, url, expectError }, server) => {
    const { oneModel } = await import('/test/conformance/helpers.js');
    const pipeline = await create(oneModel(url('echo-int64.onnx')), { server, runOn: { net: 'server' } });
    await expectError(pipeline.run({ x: [1.5] }), 'tensor-mismatch', 'input "x"', 'int64');
    const results = [];
    for (const x of [[1, -2, 2 ** 40], Int32Array.of(7, -(2 ** 31)), BigInt64Array.of(2n ** 53n + 1n, -(2n ** 63n))]) {
      const { y } = await pipeline.run({ x });
      results.push(`${y.type} ${y.data.constructor.name} ${y.data}`);
    }
    return results;
  }, server);
  const values = ['1,-2,1099511627776', '7,-2147483648', '9007199254740993,-9223372036854775808'];
  expect(results).toEqual(values.map((text) => `int64 BigInt64Array ${text}`));
});

test('P25: a face enrolled on WASM gets the same decisions offloaded', async ({ inPage }) => {
  slow();
  const [local, offloaded] = await inPage(async ({ createFaces, url }, server) => {
    const gallery = await (await import('inferloom/gallery')).openGallery('people');
    const pipelines = [await createFaces(), await createFaces(undefined, { server }, { embedOn: 'server' })];
    const facesIn = async (pipeline, photo) => (await pipeline.run({ image: url(photo) })).faces;
    await gallery.enrol('Ada', await facesIn(pipelines[0], 'portrait.png'));
    return Promise.all(
      pipelines.map(async (each) => (await facesIn(each, 'group.png')).map((face) => gallery.identify(face))),
    );
  }, server);
  expect(new Set(local.map((match) => match?.name))).toEqual(new Set(['Ada', undefined]));
  expect(offloaded).toEqual(
    local.map((match) => match && { ...match, similarity: expect.closeTo(match.similarity, 4) }),
  );
});

test('a page gets its config and models from the server, with a token that goes nowhere else', async ({
  inPage,
  requests,
}) => {
  slow();
  await inPage(async ({ create, url, reference, expectError }, server) => {
    const { expectSameFaces } = await import('/test/conformance/helpers.js');
    const config = `${server.url}/pipelines/faces/config.json`;
    await expectError(create(config), 'download-failed', '401');
    const options = { server: { ...server, token: async () => server.token }, runOn: { vector: 'auto' } };
    const pipeline = await create(config, options);
    // Two runs are timed here, and the third on the server.
    for (let run = 0; run < 3; run++) {
      const { faces } = await pipeline.run({ image: url('portrait.png') });
      expectSameFaces(faces, reference.faces.main['portrait.png'], { pixels: 0.01, similarity: 0.9999 }, 'shared');
    }
  }, server);
  expect([posted(requests).length, fetched(requests, /fixtures\/(yunet|blazeface|face_rec)/)]).toEqual([1, []]);
  const withToken = requests.filter((request) => request.headers().authorization);
  expect(new Set(withToken.map((request) => new URL(request.url()).origin))).toEqual(new Set([server.url]));
});

test.describe('from an origin that is not allowed', () => {
  test.use({ isolated: false });

  test('the error names --cors, and the server does no work', async ({ inPage }) => {
    /** A request's line may come after its answer, so this waits for that of a later request. */
    async function endOfLog() {
      const before = running.log.length;
      await fetch(`${server.url}/pipelines`);
      return running.log.indexOf(await running.logged(({ method }) => method === 'list', before)) + 1;
    }
    const from = await endOfLog();
    await inPage(async ({ createFaces, expectError }, server) => {
      await expectError(createFaces(undefined, { server }, { embedOn: 'server' }), 'server-unavailable', '--cors');
    }, server);
    const to = await endOfLog();
    expect(running.log.slice(from, to).filter(({ protocol }) => protocol === 'offload')).toEqual([]);
  });
});

test("a page names people from the server's gallery, and is sent nothing but names", async ({ inPage, requests }) => {
  slow();
  const names = await inPage(async (runtime, server) => {
    const { nameFaces, serverGallery } = await import('inferloom/gallery');
    const picture = (await (await import('/test/conformance/stage.js')).openStage(runtime))({
      A: [20, 90],
      B: [360, 70],
    });
    const pipeline = await runtime.createFaces(undefined, {}, { track: true });
    const frames = (function* () {
      for (;;) yield picture;
    })();
    for await (const { faces } of nameFaces(pipeline.stream(frames, { everyFrame: true }), serverGallery(server))) {
      if (faces.every(({ views, isPending }) => views.length >= 3 && !isPending))
        return faces.toSorted((a, b) => a.box.x - b.box.x).map(({ match }) => match?.name);
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  }, server);
  expect(names).toEqual([undefined, 'Ada']);
  const asked = requests.filter((request) => request.url().startsWith(server.url));
  expect(asked).toEqual(posted(requests, /\/gallery\/identify$/));
  const answers = await Promise.all(asked.map(async (request) => (await request.response()).text()));
  for (const answer of answers)
    expect(answer).toMatch(/^{"matches":\[((null|{"name":"Ada","similarity":[\d.]+}),?)+]}$/);
});

test("a page of another origin manages the server's people, with an admin token only", async ({ inPage }) => {
  const seen = await inPage(
    async (_, { server, token }) => {
      const { serverGallery } = await import('inferloom/gallery');
      const admin = serverGallery({ ...server, token });
      const [{ photos }] = (await admin.export(['Ada'])).people;
      await admin.enrol('AC/DC', { space: 'dlib-resnet', embedding: photos[0].embedding.map((value) => -value) });
      await admin.rename('AC/DC', '..');
      const saved = new Blob([JSON.stringify(await admin.export())]);
      const refusal = await serverGallery(server)
        .remove('..')
        .catch(({ code }) => code);
      const steps = [await admin.remove('..'), await admin.import(saved.stream()), await admin.remove('..')];
      return [refusal, ...steps, await admin.people()];
    },
    { server, token: ADMIN_TOKEN },
  );
  expect(seen).toEqual(['forbidden', true, { added: 1, refused: [] }, true, [{ name: 'Ada', photos: 1 }]]);
});

test('pictures that are on the GPU are fetched for the server', async ({ inPage }) => {
  test.skip(Boolean(lacking('slow')), lacking('slow'));
  needsChromium('webgpu');
  const [gpu, cpu] = await inPage(async ({ create, url, reference }, server) => {
    const models = { echo: url('echo-picture.onnx'), embedder: url(reference.models.embedder) };
    const steps = {
      small: { use: 'image.toTensor', with: { size: 8 }, in: { image: 'image' } },
      echo: { use: 'model.run', with: { model: 'echo' }, in: { input: 'small.tensor' } },
      crop: { use: 'faces.align', with: { model: 'embedder' }, in: { image: 'image', landmarks: 'landmarks' } },
      vector: { use: 'faces.embed', with: { model: 'embedder' }, in: { image: 'crop.image' }, runOn: 'server' },
      pixels: { use: 'image.toTensor', with: { model: 'classifier' }, in: { image: 'image' } },
      logits: { use: 'model.run', with: { model: 'classifier' }, in: { input: 'pixels.tensor' }, runOn: 'server' },
    };
    const config = {
      inputs: { image: 'image', landmarks: 'json' },
      models: { ...models, classifier: url('resnet/model.safetensors') },
      steps,
      outputs: { echo: 'echo.y', embedding: 'vector.embedding', logits: 'logits.output' },
    };
    const [{ landmarks, embedding: expected }] = reference.faces.main['portrait.png'];
    const { cosine } = await import('/test/conformance/helpers.js');
    const results = [];
    for (const backend of ['webgpu', 'wasm']) {
      const pipeline = await create(config, { server, backend });
      const { embedding, logits } = await pipeline.run({ image: url('portrait.png'), landmarks });
      results.push({ backend: pipeline.backend.name, cosine: cosine(embedding, expected), logits: [...logits.data] });
    }
    return results;
  }, server);
  expect(gpu).toEqual({ ...cpu, backend: 'webgpu' });
  expect(gpu.cosine).toBeGreaterThan(0.9999);
});

test('a tracked stream on WebGPU is embedded on the server', async ({ inPage, requests }) => {
  slow();
  needsChromium('webgpu');
  const { backend, similarity } = await inPage(async ({ createFaces, bytes, reference }, server) => {
    const { cosine } = await import('/test/conformance/helpers.js');
    const pipeline = await createFaces(undefined, { server, backend: 'webgpu' }, { track: true, embedOn: 'server' });
    for await (const { faces } of pipeline.stream(Array(50).fill(await bytes('portrait.png')), { everyFrame: true })) {
      const [[{ embedding }], [local]] = [faces, reference.faces.main['portrait.png']];
      if (embedding) return { backend: pipeline.backend.name, similarity: cosine(embedding, local.embedding) };
    }
  }, server);
  expect([backend, similarity > 0.999, fetched(requests, /face_recognition/)]).toEqual(['webgpu', true, []]);
});
