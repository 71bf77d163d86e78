import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { nodeStore } from '../src/node/files';
import { ModelStore } from '../src/store';
import { startHost } from './host';

/** A host that stands for the hub too, and an empty cache, for one test. */
export async function setUp(files = {}) {
  const [host, cache] = [await startHost(files), mkdtempSync(join(tmpdir(), 'inferloom-cache-'))];
  for (const [name, value] of Object.entries({ INFERLOOM_CACHE: cache, HF_ENDPOINT: host.url, HF_TOKEN: '' }))
    vi.stubEnv(name, value);
  onTestFinished(() => {
    host.close();
    vi.unstubAllEnvs();
    rmSync(cache, { recursive: true });
  });
  return Object.assign(host, { cache });
}

export const newStore = () => new ModelStore(nodeStore, { cache: true });
export const REQUEST = { model: 'net', base: 'file:///' };

/** Loads a model that needs the files `beside` it, and can do without the `optional` ones. Gives each as text. */
export async function start(source, { beside = [], optional = [], store = newStore(), ...request } = {}) {
  const files = await store.open({ ...REQUEST, source, ...request });
  const needed = await Promise.all(beside.map(files.beside));
  const others = await Promise.all(optional.map((name) => files.beside(name).catch(() => 'none')));
  await files.keep();
  return [files.bytes, ...needed, ...others].map((bytes) => Buffer.from(bytes).toString()).join(' ');
}
