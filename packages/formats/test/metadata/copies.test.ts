// Which of the files beside a model count as its own, and what a host that fails to give one does to a load.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../../test/support/scratch';
import { fetchModel } from '../../../runtime/src/service/fetch-model';
import { fingerprintOf } from '../../../runtime/src/service/models';
import { always, digest, refuse } from '../../../store/test/host';
import { newStore, REQUEST, setUp, start } from '../../../store/test/starts';
import { classifier } from './models';

const MODEL = classifier();
const NEEDS = { labels: true, preprocessing: true, activation: true };
const LABELLED = '{"id2label": {"0": "a", "1": "b", "2": "c"}}';

async function load(model, needs = NEEDS) {
  const { sets, ...read } = await fetchModel(newStore(), { ...model, needs }, REQUEST);
  await sets[0].files.keep();
  return { ...read, files: sets[0].files };
}

// `read` is what `pull` copies and `serve --share` serves.
test.for([
  [{ 'config.json': '{"password": "made-up"}', 'labels.txt': 'a\nb', 'preprocessor_config.json': '{"a": 1}' }, []],
  [{ 'config.json': '{"problem_type": "mine"}', 'labels.txt': 'a\nb\nc' }, ['labels.txt']],
  [{ 'config.json': LABELLED, 'labels.txt': 'x\ny\nz' }, ['config.json']],
  [{ 'config.json': '{"problem_type": "multi_label_classification"}' }, ['config.json']],
  [{ 'preprocessor_config.json': '{"size": {"height": 4, "width": 4}}' }, ['preprocessor_config.json']],
])('of %j, %j are copied, and none is in the fingerprint', async ([others, used], context) => {
  const folder = scratchFolder(context);
  for (const [name, content] of Object.entries({ ...others, net: MODEL })) writeFileSync(join(folder, name), content);
  const given = Object.fromEntries(Object.entries(others).map(([name, text]) => [name, Buffer.from(text)]));
  for (const model of [{ source: join(folder, 'net') }, { source: MODEL, files: given }]) {
    const { files } = await load(model);
    expect([...files.read.keys()]).toEqual(['net', ...used]);
    expect(await fingerprintOf(files, undefined)).toEqual({ hashes: [digest(MODEL)], bytes: MODEL.length });
  }
});

test('a pinned model that was cached with no index starts while its host is down, and gets its labels later', async () => {
  const host = await setUp({ '/m.onnx': MODEL, '/config.json': LABELLED });
  const model = { source: `${host.url}/m.onnx`, sha256: digest(MODEL) };
  await start(model.source, model);
  const entries = readdirSync(host.cache, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  const paths = entries.map(({ parentPath, name }) => join(parentPath, name));
  rmSync(paths.find((path) => readFileSync(path).includes('"isWhole"')));
  host.faults = always(refuse(503));
  for (const _ of [1, 2]) expect((await load(model)).notices).toContainEqual(expect.stringContaining('config.json'));
  host.faults = [];
  expect((await load(model)).labels).toEqual([...'abc']);
});

test('a sidecar that is cut off fails the load', async () => {
  const host = await setUp({ '/m.onnx': MODEL });
  host.faults = always(
    (response, { url }) =>
      url === '/config.json' &&
      response.writeHead(200, { 'content-length': LABELLED.length }).write('{', () => response.socket.end()) !== null,
  );
  await expect(load({ source: `${host.url}/m.onnx` })).rejects.toThrow(/config\.json was cut off/);
});
