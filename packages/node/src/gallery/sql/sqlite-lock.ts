// SQLite has one lock for the file and no queue for it, so those who want it try again and again.
import { setTimeout as sleep } from 'node:timers/promises';
import retry from 'p-retry';
import { codeOf } from '../file-errors';

const RETRY_MS = 10;
/** After writing for so long without a break, a writer pauses for long enough that the others get in. */
const [TURN_MS, PAUSE_MS] = [200, 2.5 * RETRY_MS];

/** Waits up to a minute for the lock. SQLite's own wait would block the thread. */
export const whileBusy = <T>(transact: () => Promise<T>): Promise<T> =>
  retry(transact, {
    retries: Infinity,
    maxRetryTime: 60_000,
    minTimeout: 2,
    maxTimeout: RETRY_MS,
    randomize: true,
    shouldRetry: ({ error }) => codeOf(error) === 'SQLITE_BUSY',
  });

/** `whileBusy` for one writer. Without pauses, a loop of writes would keep every other process out, readers too. */
export function takingTurns(): typeof whileBusy {
  let [turnStart, lastEnd] = [0, -Infinity];
  return async (transact) => {
    const hasPaused = performance.now() - lastEnd >= PAUSE_MS;
    if (hasPaused || lastEnd - turnStart > TURN_MS) {
      if (!hasPaused) await sleep(PAUSE_MS);
      turnStart = performance.now();
    }
    return whileBusy(transact).finally(() => {
      lastEnd = performance.now();
    });
  };
}
