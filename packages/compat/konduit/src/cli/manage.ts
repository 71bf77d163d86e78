import { finished } from 'node:stream/promises';
import { formatTable } from '@inferloom/command/table';
import { fetchBody, STOP_PATH, sendRequest } from './control';
import { allRunning, entryOf } from './entries';

export const TIMEOUT_MS = 15_000;

export async function list(): Promise<void> {
  const rows = (await allRunning()).map(({ id, address = '', pid, status }, index) => {
    const cells = { '#': String(index + 1), ID: id, TYPE: 'inference', URL: address, PID: String(pid), STATUS: status };
    return new Map(Object.entries(cells));
  });
  console.log(rows.length > 0 ? formatTable(rows) : 'No servers are running.');
}

/** The response ends only when the server's process exits. */
export async function stop(id: string): Promise<void> {
  const response = await sendRequest(await entryOf(id), {
    path: STOP_PATH,
    body: new Uint8Array(),
    timeoutMs: TIMEOUT_MS,
  });
  await finished(response.resume()).catch(() => {});
  console.log(`Stopped "${id}".`);
}

export async function metrics(id: string): Promise<void> {
  process.stdout.write((await fetchBody(id, { path: '/metrics', timeoutMs: TIMEOUT_MS })).body);
}
