import type { ChildProcess } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** Below those that the system hands out, one of which another test could get before the program listens, or restarts. */
const [FIRST_PORT, PORTS] = [12_000, 20_000];
let next = randomInt(PORTS);

/** For a program that cannot be given port 0. */
export async function freePort(): Promise<number> {
  const port = FIRST_PORT + (next++ % PORTS);
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch (thrown) {
    if ((thrown as NodeJS.ErrnoException).code === 'EADDRINUSE') return freePort();
    throw thrown;
  }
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
