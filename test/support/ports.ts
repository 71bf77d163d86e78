import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** For a program that cannot be given port 0. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Waits until the URL gives 200, or throws once the program that should answer it has ended. */
export async function untilAnswering(url: string, program: ChildProcess): Promise<void> {
  while (!(await fetch(url).catch(() => undefined))?.ok) {
    const end = program.exitCode ?? program.signalCode;
    if (end !== null) throw new Error(`${program.spawnfile} ended with ${end} before ${url} answered.`);
    await sleep(100);
  }
}
