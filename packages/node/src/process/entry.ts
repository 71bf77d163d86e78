// The main thread of a worker's process. It runs nothing that blocks, so it can always end the process.
import { setTimeout as sleep } from 'node:timers/promises';
import { collectLessOften } from '../heap';
import { startThread } from '../thread';

/** For Python's processes to be reaped and a write to the cache to end. A native call is not waited for longer. */
const GRACE_MS = 3000;

// A terminal or a service manager signals every process of the server, which still has requests to answer.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});

collectLessOften();
const thread = startThread((reason) => process.connected && process.send?.(reason, () => {}), {
  isServing: true,
  isPiped: true,
});

async function end(): Promise<void> {
  await Promise.race([thread.terminate(), sleep(GRACE_MS)]);
  // `exit` would wait for native code.
  process.kill(process.pid, 'SIGKILL');
}

// The channel closes when the server is done with the worker, and when the server has died.
if (process.connected) process.once('disconnect', end);
else void end();
