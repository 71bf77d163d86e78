import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { globSync } from 'tinyglobby';
import { ARRAY_OF } from '../../../packages/core/src/values/tensor';
import { PYTHON, ROOT } from '../../support/paths';

const HERE = join(ROOT, 'test/oracles/openvino');
const CACHE = join(ROOT, '.cache/openvino');

export async function python(script, args = [], input = '') {
  const running = promisify(execFile)(PYTHON, [join(HERE, script), ...args], { maxBuffer: 2 ** 29 });
  running.child.stdin.end(input);
  return (await running).stdout;
}

/** A folder that `make` fills once for each version of `sources`, the files or folders here that decide its content. */
export async function cached(name, sources, make) {
  const files = ['requirements.txt', 'oracle.py', ...sources].flatMap((source) =>
    source.includes('.') ? source : globSync(`${source}/*`, { cwd: HERE }).sort(),
  );
  const hash = files.reduce((sum, file) => sum.update(readFileSync(join(HERE, file))), createHash('sha256'));
  const folder = join(CACHE, `${name}-${hash.digest('hex').slice(0, 12)}`);
  if (existsSync(folder)) return folder;
  await mkdir(CACHE, { recursive: true });
  const draft = await mkdtemp(`${folder}-`);
  try {
    await make(draft);
    // Another test file may have got there first.
    await rename(draft, folder).catch((error) => existsSync(folder) || Promise.reject(error));
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
  return folder;
}

export function parseRecords(json) {
  return JSON.parse(json, (_, value) => {
    if (typeof value?.data !== 'string') return value;
    return { ...value, data: new ARRAY_OF[value.type](new Uint8Array(Buffer.from(value.data, 'base64')).buffer) };
  });
}

/**
 * What OpenVINO gives for each `{ path, runs, reshape }`, where a run is a list of input tensors.
 * An answer has the ports, and each run's `inputs` and `outputs` by name.
 */
export async function askOpenVino(requests) {
  const json = JSON.stringify(requests, (_, value) =>
    ArrayBuffer.isView(value)
      ? Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('base64')
      : value,
  );
  return parseRecords(await python('oracle.py', [], json));
}
