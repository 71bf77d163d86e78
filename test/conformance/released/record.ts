// Writes the generated part of files/ with a built checkout of commit ba482be. Everything is made up here: there is no
// photo and no trained model. These files stand for what users have stored, so never record them with a later version.
//
//   node CHECKOUT/scripts/run-typescript.js test/conformance/released/record.ts CHECKOUT
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { chromium } from '@playwright/test';
import sharp from 'sharp';
import { startServer } from '../../../apps/cli/test/server';
import { findChromium } from '../../../scripts/chromium.js';
import { CONFIGS, describeGallery, FILES, facesIn, NAME_PROBES, runConfig } from './questions.js';

const checkout = resolve(process.argv[2]);
const { GraphBuilder } = await import(`${checkout}/packages/formats/src/onnx/graph-builder`);
const { tinyModels } = await import(`${checkout}/test/support/tiny-models`);
const [library, { openGallery }] = ['inferloom', 'inferloom/gallery'].map(createRequire(`${checkout}/package.json`));

const scratch = mkdtempSync(join(tmpdir(), 'inferloom-record-'));
const server = await startServer({ '/': '' });
const env = { ...process.env, HF_ENDPOINT: server.url, HF_TOKEN: '', INFERLOOM_CACHE: join(scratch, 'cache') };
const inferloom = async (...args) =>
  (await promisify(execFile)(process.execPath, [`${checkout}/dist/node/cli.js`, ...args], { cwd: FILES, env })).stdout;
const remove = (name) => rmSync(join(FILES, name), { recursive: true, force: true });
function write(name, content) {
  mkdirSync(dirname(resolve(FILES, name)), { recursive: true });
  writeFileSync(resolve(FILES, name), content);
}

let seed = 1;
function random() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}

// Models. The embedder is a random projection of 4×4 pixels.
const models = tinyModels();
const graph = new GraphBuilder();
const weights = graph.constant(
  Float32Array.from({ length: 48 * 16 }, () => random() - 0.5),
  [48, 16],
);
graph.output('y', graph.op('MatMul', [graph.op('Flatten', [graph.input('x', ['n', 3, 4, 4])]), weights]), ['n', 16]);
write('embedder.onnx', graph.finish().bytes);
write('ovms/affine/1/model.onnx', models['affine.onnx']);
write('konduit/means.onnx', models['means.onnx']);

// A mirror of a hub's model and of a local one.
remove('mirror');
server.routes['/owner/colours/resolve/main/means.onnx'] = models['means.onnx'];
write('gone/affine.onnx', models['affine.onnx']);
await inferloom('pull', 'colours.yaml', 'mirror');
remove('gone');

// Converted configs. `convert` writes absolute paths, which are made relative so that the files can be committed.
for (const [name, ...flags] of [
  ['ovms/config.json', '--pipeline', 'twice'],
  ['konduit/first.json'],
  ['konduit/second.yaml'],
]) {
  const yaml = await inferloom('convert', name, ...flags);
  write(name.replace(/\w+$/, 'converted.yaml'), yaml.replaceAll(FILES, '..'));
}

// A person is a pattern of pixels, and each photo adds noise to it.
const newPerson = () => Array.from({ length: 48 }, () => 20 + random() * 215);
const photoOf = (person) =>
  sharp(
    Uint8Array.from(person, (value) => value + (random() - 0.5) * 30),
    { raw: { width: 4, height: 4, channels: 3 } },
  )
    .png()
    .toBuffer();
const enrolled = { Ada: newPerson(), 'Zoë O’Neil': newPerson(), 李雷: newPerson(), Grace: newPerson() };
const others = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`p${index}`, newPerson()]));
for (const [folder, people] of Object.entries({ enrolled, others }))
  for (const [name, person] of Object.entries(people))
    for (const photo of [1, 2]) write(join(scratch, folder, name, `${photo}.png`), await photoOf(person));
write('probes/enrolled.png', await photoOf(enrolled['Zoë O’Neil']));
write('probes/stranger.png', await photoOf(newPerson()));

remove('gallery.json');
const withGallery = ['--pipeline', 'people.yaml', '--gallery', 'gallery.json'];
write('calibration.json', await inferloom('calibrate', join(scratch, 'others'), ...withGallery, '--json'));
await inferloom('enrol', join(scratch, 'enrolled'), ...withGallery);
const gallery = await openGallery(join(FILES, 'gallery.json'));
const { space } = gallery;
const thumbnail = `data:image/png;base64,${(await photoOf(newPerson())).toString('base64')}`;
const embedding = Array.from({ length: 16 }, () => random() - 0.5);
await gallery.enrol('__proto__', { space, embedding }, { thumbnail });

const probes = facesIn(await inferloom(...NAME_PROBES));
const faces = [...probes, { space, embedding }].map(({ space, embedding }) => ({ space, embedding }));
const answers = { probes, faces, gallery: describeGallery(gallery, faces), configs: {} };
for (const name of Object.keys(CONFIGS)) answers.configs[name] = await runConfig(library, name);
write('answers.json', `${JSON.stringify(answers, null, 1)}\n`);

// The same gallery as a page stores it: the database's layout, and every record.
const browser = await chromium.launch({ executablePath: findChromium() });
const page = await browser.newPage();
await page.route('**/dist/web/*', (route) =>
  route.fulfill({ path: checkout + new URL(route.request().url()).pathname }),
);
await page.goto(server.url);
const stored = await page.evaluate(`(async (data) => {
  const gallery = await (await import('/dist/web/gallery.js')).openGallery('people');
  await gallery.import(data);
  await gallery.close();
  const resultOf = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const [{ name, version }] = await indexedDB.databases();
  const database = await resultOf(indexedDB.open(name));
  const stores = {};
  for (const each of database.objectStoreNames) {
    const store = database.transaction(each).objectStore(each);
    const [keys, values] = await Promise.all([store.getAllKeys(), store.getAll()].map(resultOf));
    stores[each] = { keyPath: store.keyPath, keys, values };
  }
  const tag = (_, value) => (ArrayBuffer.isView(value) ? { [value.constructor.name]: [...value] } : value);
  return JSON.stringify({ name, version, stores }, tag);
})(${JSON.stringify(readFileSync(join(FILES, 'gallery.json'), 'utf8'))})`);
write('indexeddb.json', `${stored}\n`);

await Promise.all([browser.close(), gallery.close()]);
server.close();
rmSync(scratch, { recursive: true });
