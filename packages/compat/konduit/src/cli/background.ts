import { fork } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { failure, InferloomError, type SerialisedError } from '@inferloom/core';
import { fileError } from '@inferloom/store/node/files';
import { printNotices } from '../../../../../apps/cli/src/target';
import { allRunning, logFileOf, makeFolder } from './entries';

/** Gives the server its id. Its arguments are the starter's own. */
const ID_VARIABLE = 'INFERLOOM_BACKGROUND_ID';

type Report = { notice: string } | { address: string } | { error: SerialisedError };

export async function openLog(id: string): Promise<number> {
  const path = logFileOf(id);
  await makeFolder(dirname(path));
  try {
    return openSync(path, 'a');
  } catch (thrown) {
    throw fileError(path, thrown);
  }
}

/** Runs this command again, apart from the terminal, and waits until it is ready or has ended. */
export async function startInBackground(id: string): Promise<void> {
  const log = await openLog(id);
  const child = fork(process.argv[1] as string, process.argv.slice(2), {
    detached: true,
    stdio: ['ignore', log, log, 'ipc'],
    env: { ...process.env, [ID_VARIABLE]: id },
  });
  closeSync(log);
  let error: InferloomError | undefined;
  const ready = new Promise<string>((resolve) => {
    child.on('message', (report: Report) => {
      if ('address' in report) resolve(report.address);
      else if ('notice' in report) printNotices([report.notice]);
      else error = InferloomError.fromJSON(report.error);
    });
  });
  const outcome = await Promise.race([ready, once(child, 'close')]);
  if (typeof outcome !== 'string') {
    // A crash leaves its entry behind.
    await allRunning();
    const reason = `The server ended with ${outcome[1] ?? `status ${outcome[0]}`} before it was ready.`;
    throw error ?? failure('server-unavailable', reason, `See "inferloom konduit logs ${id}".`);
  }
  child.disconnect();
  child.unref();
  console.log(`Started "${id}" on ${outcome}. Stop it with "inferloom konduit stop ${id}".`);
}

export interface Starter {
  id: string;
  tell(report: Report): Promise<void>;
}

/** The command that waits for this process, if there is one. If it gives up first, this process ends too. */
export function findStarter(): Starter | undefined {
  const id = process.env[ID_VARIABLE];
  if (!id || !process.send) return undefined;
  delete process.env[ID_VARIABLE];
  const giveUp = (): never => process.exit(1);
  if (!process.connected) giveUp();
  process.once('disconnect', giveUp);
  return {
    id,
    tell: (report) =>
      new Promise((resolve) => {
        if (!('notice' in report)) process.off('disconnect', giveUp);
        process.send?.(report, undefined, undefined, () => resolve());
      }),
  };
}
