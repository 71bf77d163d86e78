import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { startServer } from '../../../apps/cli/test/server';
import { MANIFEST_NAME, mirrorKey } from './mirror';
import { nodeStore } from './node/files';
import { ModelStore } from './store';

const FILE = Buffer.from(Array.from({ length: 1000 }, (_, i) => (i * 7) % 251));
const hashOf = (bytes) => createHash('sha256').update(bytes).digest('hex');
const HASH = hashOf(FILE);
const HUB_PATH = '/owner/repo/resolve/main/m.onnx';
const COMMIT = 'c'.repeat(40);
const redirectTo = (location) => (response) => response.writeHead(302, { location }).end();

let [folder, cache, site, hub] = [];
beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), 'inferloom-store-'));
  cache = join(folder, 'cache');
  mkdirSync(cache);
  site = await startServer({ '/m.onnx': FILE });
  hub = await startServer({ [HUB_PATH]: FILE });
  vi.stubEnv('INFERLOOM_CACHE', cache);
  vi.stubEnv('HF_ENDPOINT', hub.url);
  vi.stubEnv('HF_TOKEN', 'test-token');
});
afterEach(() => {
  site.close();
  hub.close();
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

function open(source, { sha256, quantisedFrom, files, signal, ...options } = {}) {
  const base = pathToFileURL(join(folder, 'pipeline.yaml')).href;
  return new ModelStore(nodeStore, { cache: true, ...options }).open({
    source,
    sha256,
    quantisedFrom,
    files,
    signal,
    model: 'net',
    base,
  });
}

/** A start that succeeds. */
async function load(source, options) {
  const files = await open(source, options);
  await files.keep();
  return Buffer.from(files.bytes);
}

test.for([
  ['owner/repo', 'Check the path. For a model on the hub, write hf:owner/repo.'],
  ['timm/resnet18.a1_in1k', 'Check the path. For a model on the hub, write hf:timm/resnet18.a1_in1k.'],
  ['models/net.onnx', 'Check the path.'],
])('the missing path %s is not looked for on the hub', async ([source, remedy]) => {
  await expect(open(source)).rejects.toMatchObject({ code: 'file-error', remedy });
  expect(hub.requests).toEqual([]);
});

describe('sources', () => {
  test.each(['m.onnx', 'a b #1 100%.onnx', '%41?.onnx', 'модель.onnx'])('%j, on disk and on the hub', async (name) => {
    writeFileSync(join(folder, name), FILE);
    hub.routes[`/owner/repo/resolve/v1/${encodeURIComponent(name)}`] = FILE;
    const path = join(folder, name);
    for (const source of [name, path, pathToFileURL(path).href, `hf:owner/repo@v1/${name}`]) {
      const files = await open(source);
      expect([files.name, hashOf(files.bytes), hashOf(await files.beside(name))]).toEqual([name, HASH, HASH]);
    }
  });

  test.each([
    ['hf:owner/repo', 'main/model.safetensors'],
    ['hf://owner/repo/onnx/m.onnx', 'main/onnx/m.onnx'],
    ['hf:owner/repo@refs%2Fpr%2F1/m.onnx', 'refs%2Fpr%2F1/m.onnx'],
  ])('%s', async (source, path) => {
    hub.routes[`/owner/repo/resolve/${path}`] = FILE;
    expect(await load(source)).toEqual(FILE);
  });

  test('bytes, with their files and their hash', async () => {
    for (const source of [FILE, new Uint8Array(FILE).buffer, new Blob([FILE])]) {
      expect(await load(source, { sha256: HASH.toUpperCase() })).toEqual(FILE);
    }
    await expect(load(FILE.subarray(1), { sha256: HASH })).rejects.toMatchObject({ code: 'hash-mismatch' });
    const files = await open(FILE, { files: { 'a.bin': new Blob(['a']) } });
    expect([...(await files.beside('a.bin'))]).toEqual([97]);
    await expect(files.beside('constructor')).rejects.toThrow('needs the file "constructor"');
  });

  test('a folder resolves to its main file, and the model cannot read outside it', async () => {
    await expect(open('.')).rejects.toThrow('has none of');
    writeFileSync(join(folder, 'model.onnx'), FILE);
    const files = await open('.');
    expect(files.name).toBe('model.onnx');
    await expect(files.beside('../other')).rejects.toThrow('outside its own folder');
  });

  test('an escaped slash does not make a name into a path', async () => {
    site.routes['/o/..%2F..%2Fm.onnx'] = FILE;
    expect((await open(`${site.url}/o/..%2F..%2Fm.onnx`)).name).toBe('m.onnx');
  });

  test.each([
    ['missing.onnx', 'file-error'],
    ['http://', 'invalid-options'],
    ['file:///a%2Fb', 'invalid-options'],
    ['hf:owner', 'invalid-config'],
  ])('%s is refused', async (source, code) => {
    await expect(open(source)).rejects.toMatchObject({ code });
  });
});

describe('a bad download is not cached, and a retry works', () => {
  const dropHalfway = (response) => {
    response.writeHead(200, { 'content-length': FILE.length });
    response.write(FILE.subarray(0, 500), () => response.socket.end());
  };
  test.each([
    ['HTML', '\n<!DOCTYPE html><title>App</title>', undefined, 'invalid-model', 'an HTML page'],
    ['HTML, pinned', '<html></html>', HASH, 'invalid-model', 'an HTML page'],
    ['an LFS pointer', 'version https://git-lfs.github.com/spec/v1', undefined, 'invalid-model', 'git lfs pull'],
    ['nothing', '', undefined, 'invalid-model', 'is empty'],
    ['cut to 90%', FILE.subarray(0, 900), HASH, 'hash-mismatch', '900 bytes'],
    ['a changed byte', FILE.map((byte, i) => (i === 500 ? ~byte : byte)), HASH, 'hash-mismatch', HASH],
    ['a dropped connection', dropHalfway, undefined, 'download-failed', /cut off after \d+ of 1000 bytes/],
    ['a loop of redirects', redirectTo('/m.onnx'), undefined, 'download-failed', 'redirect'],
    ['not found', undefined, undefined, 'download-failed', '404'],
  ])('%s', async (_, answer, sha256, code, text) => {
    const url = `${site.url}/m.onnx`;
    site.routes['/m.onnx'] = answer;
    const error = await load(url, { sha256 }).catch((thrown) => thrown);
    expect(error).toMatchObject({ code, reason: expect.stringContaining(url) });
    expect(error.message).toMatch(text);
    expect(readdirSync(cache)).toEqual([]);
    site.routes['/m.onnx'] = FILE;
    expect(await load(url, { sha256 })).toEqual(FILE);
  });
});

describe.each([
  ['pinned', HASH],
  ['at a commit', undefined],
])('the cache, %s', (_, sha256) => {
  const start = (options) => load(`hf:owner/repo@${COMMIT}/m.onnx`, { sha256, ...options });
  beforeEach(() => {
    hub.routes[HUB_PATH.replace('main', COMMIT)] = FILE;
  });

  test('a second start makes no request', async () => {
    await start();
    const events = [];
    expect(await start({ onProgress: (event) => events.push(event) })).toEqual(FILE);
    expect(hub.requests).toHaveLength(1);
    expect(events).toEqual([{ model: 'net', file: 'm.onnx', loaded: 1000, total: 1000, cached: true }]);
  });

  test.each([
    ['changed', (bytes) => bytes.fill(0, 100, 101)],
    ['cut', (bytes) => bytes.subarray(0, 900)],
    ['emptied', () => ''],
  ])('entries that were %s are replaced', async (_, damage) => {
    await start();
    for (const name of readdirSync(cache)) writeFileSync(join(cache, name), damage(readFileSync(join(cache, name))));
    expect([await start(), await start()]).toEqual([FILE, FILE]);
    expect(hub.requests).toHaveLength(2);
  });

  test('one that cannot be written does not fail a load', async () => {
    writeFileSync(join(folder, 'file'), '');
    vi.stubEnv('INFERLOOM_CACHE', join(folder, 'file/cache'));
    expect(await start()).toEqual(FILE);
  });

  test('cache: false neither writes nor reads', async () => {
    await start({ cache: false });
    expect(readdirSync(cache)).toEqual([]);
    await start();
    await start({ cache: false });
    expect(hub.requests).toHaveLength(3);
  });
});

test('a file with no hash is cached only once it has loaded, and can be forgotten', async () => {
  const files = await open(`${site.url}/m.onnx`);
  expect(readdirSync(cache)).toHaveLength(0);
  await files.keep();
  expect(readdirSync(cache)).not.toHaveLength(0);
  await files.forget();
  expect(readdirSync(cache)).toHaveLength(0);
});

test('progress comes during a download, and ends at the whole size', async () => {
  let finish: () => void;
  site.routes['/m.onnx'] = (response) => {
    response.writeHead(200, { 'content-length': 1000 }).write(FILE.subarray(0, 400));
    finish = () => response.end(FILE.subarray(400));
  };
  const events = [];
  await load(`${site.url}/m.onnx`, { onProgress: (event) => events.push(event) === 1 && finish() });
  expect(events).toMatchObject([400, 1000].map((loaded) => ({ loaded, total: 1000, cached: false })));
});

test('a compressed answer is not mistaken for one of the wrong length', async () => {
  const packed = gzipSync(FILE);
  const headers = { 'content-encoding': 'gzip', 'content-length': packed.length };
  site.routes['/m.onnx'] = (response) => response.writeHead(200, headers).end(packed);
  expect(await load(`${site.url}/m.onnx`, { sha256: HASH })).toEqual(FILE);
});

test("an abort rejects with the signal's reason", async () => {
  const [stop, reason] = [new AbortController(), new Error('Enough')];
  site.routes['/m.onnx'] = (response) => response.write('start');
  await expect(load(`${site.url}/m.onnx`, { signal: stop.signal, onProgress: () => stop.abort(reason) })).rejects.toBe(
    reason,
  );
});

describe('credentials', () => {
  test('the token goes to the hub, and not where it redirects or anywhere else', async () => {
    hub.routes[HUB_PATH] = redirectTo(`${site.url}/m.onnx`);
    expect(await load('hf:owner/repo/m.onnx')).toEqual(FILE);
    await load(`${site.url}/m.onnx`);
    expect(new Set(hub.requests.map(({ authorization }) => authorization))).toEqual(new Set(['Bearer test-token']));
    expect(site.requests.map(({ authorization }) => authorization)).toEqual([undefined, undefined]);
  });

  test("a URL's password and signature are sent, and are in no message or manifest", async () => {
    const url = `${site.url.replace('//', '//me:secret%40@')}/gone.onnx?signature=secret`;
    const { message } = await load(url).catch((thrown) => thrown);
    expect(site.requests).toEqual([
      { url: '/gone.onnx?signature=secret', authorization: `Basic ${btoa('me:secret@')}` },
    ]);
    expect(message + mirrorKey(url, 'p', 'net')).not.toContain('secret');
    expect(mirrorKey(`${url}2`, 'p', 'net')).not.toBe(mirrorKey(url, 'p', 'net'));
  });
});

test.each(['refuses', 'is gone'])('when the hub %s, the error has the address and both remedies', async (state) => {
  hub.routes[HUB_PATH] = (response) => response.writeHead(403).end();
  if (state === 'is gone') hub.close();
  await expect(load('hf:owner/repo/m.onnx')).rejects.toMatchObject({
    code: 'download-failed',
    reason: expect.stringMatching(`${hub.url}/.*owner/repo`),
    remedy: expect.stringMatching(/--model net=FILE.*inferloom pull.*--mirror/),
  });
});

test('an answer that ends at its headers is a download that was cut off, and not an empty file', async () => {
  site.routes['/m.onnx'] = (response) => response.socket.end('HTTP/1.1 200 OK\r\n\r\n');
  await expect(load(`${site.url}/m.onnx`)).rejects.toMatchObject({ code: 'download-failed' });
});

test('a faulty HF_ENDPOINT fails hub names only', async () => {
  vi.stubEnv('HF_ENDPOINT', 'no-scheme');
  await expect(load('hf:owner/repo/m.onnx')).rejects.toThrow('HF_ENDPOINT');
  expect(await load(`${site.url}/m.onnx`)).toEqual(FILE);
});

describe('a mirror', () => {
  const start = (source, sha256) => load(source, { sha256, pipeline: 'p', mirror: new URL(`${site.url}/mirror`) });
  function serve(sources) {
    const entries = Object.entries(sources).map(([key, [main, bytes]], index) => {
      site.routes[`/mirror/f${index}/${encodeURIComponent(main)}`] = bytes;
      return [key, { folder: `f${index}`, main, files: { [main]: hashOf(bytes) } }];
    });
    site.routes[`/mirror/${MANIFEST_NAME}`] = JSON.stringify({ version: 1, sources: Object.fromEntries(entries) });
  }

  test('is read by name, by path within a pipeline, or by hash, and then with no network', async () => {
    const other = Buffer.from('other');
    serve({ 'hf:a/b': ['a #1.onnx', FILE], 'p/net: ./local.onnx': ['local.onnx', other] });
    const readAll = async () => [await start('hf:a/b'), await start('./local.onnx'), await start('hf:c/d', HASH)];
    expect(await readAll()).toEqual([FILE, other, FILE]);
    site.close();
    expect(await readAll()).toEqual([FILE, other, FILE]);
    expect(hub.requests).toEqual([]);
  });

  test('that was pulled before a model was quantised serves the original, and the copy once it has it', async () => {
    const copy = Buffer.from('copy');
    const request = { sha256: hashOf(copy), quantisedFrom: HASH, mirror: new URL(`${site.url}/mirror`) };
    serve({ 'hf:a/b/float.onnx': ['float.onnx', FILE] });
    expect(await load('hf:a/b/int8.onnx', request)).toEqual(FILE);
    serve({ 'hf:a/b/float.onnx': ['float.onnx', FILE], 'hf:a/b/int8.onnx': ['int8.onnx', copy] });
    expect(await load('hf:a/b/int8.onnx', request)).toEqual(copy);
  });

  test('never falls back to the hub, nor uses the weights of a model.json of the same hash', async () => {
    serve({ 'hf:a/b/model.json': ['model.json', FILE] });
    await expect(start('hf:c/d/model.json', HASH)).rejects.toThrow(/does not have hf:c\/d.*inferloom pull/);
    expect(hub.requests).toEqual([]);
    expect(await start(`${site.url}/m.onnx`)).toEqual(FILE);
  });

  test('does not use the weights beside a graph of the same hash', async () => {
    const sources = { 'hf:a/b/m.xml': { folder: 'f', main: 'm.xml', files: { 'm.xml': HASH, 'm.bin': HASH } } };
    site.routes[`/mirror/${MANIFEST_NAME}`] = JSON.stringify({ version: 1, sources });
    await expect(start('hf:c/d/m.xml', HASH)).rejects.toThrow('does not have hf:c/d');
  });

  test('is not asked for a file that its manifest lacks', async () => {
    serve({ 'hf:a/b': ['m.onnx', FILE] });
    const files = await open('hf:a/b', { mirror: new URL(`${site.url}/mirror`) });
    await expect(files.beside('config.json')).rejects.toThrow('does not exist');
    expect(site.requests).toHaveLength(2);
  });

  test('that was out of reach is asked again for the next model', async () => {
    const store = new ModelStore(nodeStore, { cache: true, mirror: new URL(`${site.url}/mirror`) });
    const request = { source: 'hf:a/b', model: 'net', base: site.url };
    await expect(store.open(request)).rejects.toMatchObject({ code: 'download-failed' });
    serve({ 'hf:a/b': ['m.onnx', FILE] });
    expect(Buffer.from((await store.open(request)).bytes)).toEqual(FILE);
  });

  test('has its files checked against its manifest', async () => {
    serve({ 'hf:a/b': ['m.onnx', FILE] });
    site.routes['/mirror/f0/m.onnx'] = FILE.subarray(1);
    await expect(start('hf:a/b')).rejects.toMatchObject({ code: 'hash-mismatch' });
  });

  test.each([undefined, '<html>', '{"version":2}'])('whose manifest is %s names "pull"', async (answer) => {
    site.routes[`/mirror/${MANIFEST_NAME}`] = answer;
    await expect(start('hf:a/b')).rejects.toThrow(/inferloom-mirror\.json.*inferloom pull/);
  });
});
