import { finished } from 'node:stream/promises';
import { formatTable } from '@inferloom/command/table';
import { ask, call, STOP_PATH } from './control';
import { allRunning, entryOf } from './entries';

export const PATIENCE_MS = 15_000;

export async function list(): Promise<void> {
  const rows = (await allRunning()).map(({ id, address = '', pid, status }, index) => {
    const cells = { '#': String(index + 1), ID: id, TYPE: 'inference', URL: address, PID: String(pid), STATUS: status };
    return new Map(Object.entries(cells));
  });
  console.log(rows.length > 0 ? formatTable(rows) : 'No servers are running.');
}

/** The answer has no end but the end of the process. */
export async function stop(id: string): Promise<void> {
  const response = await call(await entryOf(id), { path: STOP_PATH, body: new Uint8Array(), patienceMs: PATIENCE_MS });
  await finished(response.resume()).catch(() => {});
  console.log(`Stopped "${id}".`);
}

export async function metrics(id: string): Promise<void> {
  process.stdout.write((await ask(id, { path: '/metrics', patienceMs: PATIENCE_MS })).body);
}
