import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { always, hangUp, refuse, startHost } from '../../../packages/store/test/host';
import { test as base } from '../../support/in-page';
import { FIXTURES } from '../../support/paths';

const fixture = (name) => readFileSync(join(FIXTURES, name));

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  async host({}, use) {
    const host = await startHost();
    await use(host);
    host.close();
  },
  /** Starts a pipeline, and gives its answer for three ones. */
  async answer({ inPage }, use) {
    await use((source) =>
      inPage(async ({ create }, model) => {
        const { oneModel } = await import('/test/conformance/helpers.js');
        return [...(await (await create(oneModel(model))).run({ x: [[1, 1, 1]] })).y.data];
      }, source),
    );
  },
});

/** A dense layer that gives 6.5 and 0, and the same with its weights doubled. */
function layers(factor) {
  const weights = new Float32Array(new Uint8Array(fixture('layers/weights.bin')).buffer).map((each) => each * factor);
  return { 'model.json': fixture('layers/model.json'), 'weights.bin': Buffer.from(weights.buffer) };
}

test("M12, S5: another origin's model is retried and revalidated, with no Referer and no preflight", async ({
  host,
  answer,
}) => {
  const serve = (factor) => {
    for (const [name, bytes] of Object.entries(layers(factor))) host.files[`/${name}`] = bytes;
  };
  const source = `${host.url}/model.json`;
  serve(1);
  host.faults = [refuse(503)];
  expect([await answer(source), await answer(source)]).toEqual(Array(2).fill([6.5, 0]));
  serve(2);
  expect(await answer(source)).toEqual([13, 0]);
  expect(host.requests.filter(({ method, headers }) => method === 'OPTIONS' || headers.referer)).toEqual([]);
  expect(host.downloads()).toEqual(['model.json', 'model.json', 'weights.bin', 'weights.bin']);
  host.faults = always(hangUp);
  expect(await answer(source)).toEqual([13, 0]);
});

test('S5: a download from another origin resumes', async ({ host, inPage, page }) => {
  const model = fixture('affine.onnx');
  host.files['/m.onnx'] = model;
  host.faults = [
    (response) => {
      response.writeHead(200, { ...host.validators(model), 'content-length': model.length });
      host.drop = () => response.destroy();
      response.write(model.subarray(0, 60));
      return true;
    },
  ];
  await page.exposeFunction('drop', () => host.drop());
  const y = await inPage(async ({ create }, source) => {
    const { oneModel } = await import('/test/conformance/helpers.js');
    const pipeline = await create(oneModel(source), { onProgress: ({ loaded }) => loaded === 60 && window.drop() });
    return [...(await pipeline.run({ x: [[1, 2, 3]] })).y.data];
  }, `${host.url}/m.onnx`);
  expect(y).toEqual([3, 5, 7]);
  const asked = host.requests.filter(({ url }) => url === '/m.onnx');
  expect(asked.map(({ method, headers }) => [method, headers.range])).toEqual([
    ['GET', undefined],
    ['GET', 'bytes=60-'],
  ]);
});

test("M12: a hub's branch that moves between two files gives one commit", async ({ host, answer, context }) => {
  // A page's hub has a fixed address, so the host answers in its place.
  await context.route('https://huggingface.co/**', async (route) => {
    const url = host.url + new URL(route.request().url()).pathname;
    const response = await route.fetch({ url }).catch(() => undefined);
    await (response ? route.fulfill({ response }) : route.abort());
  });
  host.push(layers(1));
  host.faults = [() => false, () => !host.push(layers(2))];
  expect([await answer('hf:o/r'), await answer('hf:o/r')]).toEqual([
    [6.5, 0],
    [13, 0],
  ]);
  expect(host.requests.filter(({ headers }) => headers.referer)).toEqual([]);
  host.close();
  expect(await answer('hf:o/r')).toEqual([13, 0]);
});
