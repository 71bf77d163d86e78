import { finished } from 'node:stream/promises';
import { formatTable, print } from '@inferloom/command';
import { failure, suggest } from '@inferloom/core';
import { CONFIG_PATH, fetchBody, STOP_PATH, sendRequest } from './control';
import { allRunning, entryOf } from './entries';

const TIMEOUT_MS = 15_000;

export async function list(): Promise<void> {
  const rows = (await allRunning()).map(({ id, address = '', pid, status }, index) => {
    const cells = { '#': String(index + 1), ID: id, TYPE: 'inference', URL: address, PID: String(pid), STATUS: status };
    return new Map(Object.entries(cells));
  });
  console.log(rows.length > 0 ? formatTable(rows) : 'No servers are running.');
}

/** The response ends only when the server's process exits. */
export async function stop(id: string): Promise<void> {
  const request = { path: STOP_PATH, body: new Uint8Array(), timeoutMs: TIMEOUT_MS };
  const response = await sendRequest(await entryOf(id), request);
  await finished(response.resume()).catch(() => {});
  console.log(`Stopped "${id}".`);
}

const get = async (id: string, path: string): Promise<Buffer> =>
  (await fetchBody(await entryOf(id), { path, timeoutMs: TIMEOUT_MS })).body;

export async function metrics(id: string): Promise<void> {
  process.stdout.write(await get(id, '/metrics'));
}

function lookUp(config: unknown, path: string): string {
  let value = config;
  for (const key of path.match(/[^.[\]]+/g) ?? []) {
    const keys = typeof value === 'object' && value !== null ? Object.keys(value) : [];
    if (!keys.includes(key))
      throw failure('invalid-options', `The config has no "${key}" in {${path}}.`, suggest(key, keys, 'keys'));
    value = (value as Record<string, unknown>)[key];
  }
  return typeof value === 'string' ? value : JSON.stringify(value);
}

export async function inspect(id: string, { query }: { query?: string }): Promise<void> {
  const config = JSON.parse(String(await get(id, CONFIG_PATH)));
  const filled = query?.replace(/\{([^{}]+)\}/g, (_, path) => lookUp(config, path));
  print(filled ?? JSON.stringify(config, null, 2));
}
