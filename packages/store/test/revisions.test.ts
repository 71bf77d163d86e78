import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { always, digest, hangUp, pass, refuse } from './host';
import { newStore, REQUEST, setUp, start } from './starts';

const BOTH = { beside: ['w.bin'] };
const OPTIONAL = { optional: ['config.json'] };
const tree = (n) => ({ 'm.xml': `graph${n}`, 'w.bin': `weights${n}` });
const site = (n) => ({ '/m.xml': `graph${n}`, '/w.bin': `weights${n}` });
const signIn = (response) => response.end('<html>Sign in</html>');

describe('M12: a URL with no hash', () => {
  test.each([
    ['an ETag', undefined, []],
    ['a date', (content) => ({ 'last-modified': new Date(content.at(-1) * 1e9).toUTCString() }), []],
    [
      'a date of this second',
      () => ({ 'last-modified': new Date(Date.now() + 9e5).toUTCString() }),
      ['m.xml', 'w.bin'],
    ],
    ['no validator', () => ({}), ['m.xml', 'w.bin']],
  ])('with %s gives each change at the next start', async (_, validators, again) => {
    const host = await setUp(site(1));
    if (validators) host.validators = validators;
    const load = () => start(`${host.url}/m.xml`, BOTH);
    await load();
    host.downloads();
    expect([await load(), host.downloads().sort()]).toEqual(['graph1 weights1', again]);
    host.files['/w.bin'] = 'weights2';
    expect(await load()).toBe('graph1 weights2');
    host.files = site(3);
    expect(await load()).toBe('graph3 weights3');
    host.close();
    expect(await load()).toBe('graph3 weights3');
  });

  test.each([
    ['hangs up', hangUp],
    ['is overloaded', refuse(503)],
    ['is behind a proxy that refuses', refuse(403)],
    ['is behind a sign-in page', signIn],
  ])('starts from the cache, with no retry, when its server %s', async (_, fault) => {
    const host = await setUp(site(1));
    await start(`${host.url}/m.xml`, BOTH);
    host.downloads();
    host.faults = always(fault);
    expect(await start(`${host.url}/m.xml`, BOTH)).toBe('graph1 weights1');
    expect(host.downloads().sort()).toEqual(['m.xml', 'w.bin']);
  });

  test('is checked by GET where HEAD is refused, as it is for a signed URL', async () => {
    const host = await setUp(site(1));
    host.faults = always((response, { method }) => method === 'HEAD' && refuse(403)(response));
    await start(`${host.url}/m.xml?signature=1`);
    expect(await start(`${host.url}/m.xml?signature=1`)).toBe('graph1');
    host.files = site(2);
    expect(await start(`${host.url}/m.xml?signature=1`)).toBe('graph2');
  });

  test('that has been removed is an error', async () => {
    const host = await setUp(site(1));
    await start(`${host.url}/m.xml`);
    host.files = {};
    await expect(start(`${host.url}/m.xml`)).rejects.toThrow('404');
  });

  test.each(['/m.xml', '/w.bin'])('is not made of a new file and a cached %s', async (lost) => {
    const host = await setUp(site(1));
    const load = () => start(`${host.url}/m.xml`, BOTH);
    await load();
    host.files = site(2);
    host.faults = always((response, { url }) => url === lost && hangUp(response));
    await expect(load()).rejects.toMatchObject({ code: 'download-failed' });
    host.close();
    expect(await load()).toBe('graph1 weights1');
  });

  test('sees an optional file come and go, and asks once for one that is missing', async () => {
    const host = await setUp(site(1));
    const load = () => start(`${host.url}/m.xml`, OPTIONAL);
    expect([await load(), host.downloads()]).toEqual(['graph1 none', ['m.xml', 'config.json']]);
    host.files['/config.json'] = 'config';
    expect(await load()).toBe('graph1 config');
    delete host.files['/config.json'];
    expect(await load()).toBe('graph1 none');
    host.close();
    expect(await load()).toBe('graph1 none');
  });
});

describe.each([true, false])('M12: a branch of a hub, with an API: %s', (hasApi) => {
  const hub = async () => Object.assign(await setUp(), { hasApi });

  test('that moves between two files gives one commit, then the next, and that offline', async () => {
    const host = await hub();
    host.push(tree(1));
    const store = newStore();
    const files = await store.open({ ...REQUEST, source: 'hf:o/r/m.xml' });
    host.push(tree(2));
    expect(`${Buffer.from(await files.beside('w.bin'))}`).toBe('weights1');
    expect(await start(`${host.url}/o/r/resolve/main/w.bin`, { store })).toBe('weights1');
    await files.keep();
    expect(await start('hf:o/r/m.xml', BOTH)).toBe('graph2 weights2');
    host.close();
    expect(await start('hf:o/r/m.xml', BOTH)).toBe('graph2 weights2');
  });

  test('has only its changed files downloaded', async () => {
    const host = await hub();
    host.push(tree(1));
    await start('hf:o/r/m.xml', BOTH);
    host.downloads();
    await start('hf:o/r/m.xml', BOTH);
    expect(host.requests).toHaveLength(hasApi ? 1 : 2);
    host.push({ ...tree(1), 'm.xml': 'graph2' });
    expect([await start('hf:o/r/m.xml', BOTH), host.downloads()]).toEqual(['graph2 weights1', ['m.xml']]);
  });

  test('offline, does not give two models from different commits', async () => {
    const host = await hub();
    const loadBoth = async (store = newStore()) => [
      await start('hf:o/r/m.xml', { store }),
      await start('hf:o/r/w.bin', { store }),
    ];
    const offline = () => {
      host.faults = always(hangUp);
      return loadBoth().finally(() => host.faults.splice(0));
    };
    host.push(tree(1));
    await loadBoth();
    host.push({ ...tree(1), 'README.md': 'New words' });
    await start('hf:o/r/m.xml');
    expect(await offline()).toEqual(['graph1', 'weights1']);
    host.push(tree(2));
    await start('hf:o/r/m.xml');
    await expect(offline()).rejects.toMatchObject({ code: 'download-failed' });
  });
});

test("a branch is resolved by a file's headers while the hub's API is over its rate limit", async () => {
  const host = await setUp();
  const commit = host.push(tree(1));
  host.faults = [refuse(429, { ratelimit: '"api";r=0;t=280' })];
  expect(await start('hf:o/r/m.xml')).toBe('graph1');
  expect(host.requests.at(-1).url).toBe(`/o/r/resolve/${commit}/m.xml`);
});

test('a server that never answers does not stop a start from the cache', async () => {
  const host = await setUp(site(1));
  host.push(tree(1));
  const loadBoth = async () => [await start(`${host.url}/m.xml`, BOTH), await start('hf:o/r/m.xml', BOTH)];
  await loadBoth();
  host.faults = always(() => true);
  const { setInterval } = globalThis;
  const hurried = vi.spyOn(globalThis, 'setInterval').mockImplementation((tick) => setInterval(tick, 1));
  onTestFinished(() => hurried.mockRestore());
  expect(await loadBoth()).toEqual(Array(2).fill('graph1 weights1'));
});

describe('a pinned model', () => {
  test('makes no request once it is cached, even for a file that is missing', async () => {
    const host = await setUp(site(1));
    const [commit, sha256] = [host.push(tree(1)), digest('graph1')];
    const loadAll = async (signature) => [
      await start(`${host.url}/m.xml?${signature}`, { ...BOTH, ...OPTIONAL, sha256 }),
      await start('hf:o/r/m.xml', { ...BOTH, ...OPTIONAL, sha256 }),
      await start(`hf:o/r@${commit}/m.xml`, { ...BOTH, ...OPTIONAL }),
    ];
    await loadAll('one');
    host.downloads();
    expect(await loadAll('two')).toEqual(Array(3).fill('graph1 weights1 none'));
    expect(host.requests).toEqual([]);
  });

  test('with a new hash does not get the files that were beside the old one', async () => {
    const host = await setUp(site(1));
    const load = (n) => start(`${host.url}/m.xml`, { ...BOTH, sha256: digest(`graph${n}`) });
    await load(1);
    host.files = site(2);
    host.faults = [pass, refuse(404)];
    await expect(load(2)).rejects.toThrow('404');
    expect([await load(2), await load(1)]).toEqual(['graph2 weights2', 'graph1 weights1']);
  });
});

describe('a cache with no indexes, as version 0.1.0 wrote it', () => {
  const put = ({ cache, url }, key, content) =>
    writeFileSync(join(cache, digest(url + key)), key.includes('sha256') ? content : content + digest(content));

  test.each([
    ['/m.xml', '/'],
    ['hf:o/r/m.xml', '/o/r/resolve/main/'],
  ])('starts %s offline, and is brought up to date online', async (source, folder) => {
    const host = await setUp(site(2));
    host.push(tree(2));
    for (const [name, content] of Object.entries(tree(1))) put(host, folder + name, content);
    const load = () => start(source.replace(/^\//, `${host.url}/`), { ...BOTH, ...OPTIONAL });
    host.faults = always(hangUp);
    expect(await load()).toBe('graph1 weights1 none');
    host.faults = [];
    expect(await load()).toBe('graph2 weights2 none');
  });

  test('starts a pinned repository with no request', async () => {
    const host = await setUp();
    const [commit, sha256] = [host.push({}), digest('weights')];
    put(host, `/o/r/resolve/${commit}/model.safetensors?sha256=${sha256}`, 'weights');
    put(host, `/o/r/resolve/${commit}/config.json`, 'config');
    for (const _ of [1, 2])
      expect(await start(`hf:o/r@${commit}`, { beside: ['config.json'], sha256 })).toBe('weights config');
    expect(host.requests).toEqual([]);
  });
});
