import { fork } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { printNotices } from '@inferloom/command/terminal';
import { failure, InferloomError, type SerialisedError } from '@inferloom/core';
import { fileError } from '@inferloom/store/node/file-error';
import { allRunning, logFileOf, makeFolder } from './entries';

/** Passes the id to the background process, whose arguments are the same as its parent's. */
const ID_VARIABLE = 'INFERLOOM_BACKGROUND_ID';

type Message = { notice: string } | { address: string } | { error: SerialisedError };

export async function openLog(id: string): Promise<number> {
  const path = logFileOf(id);
  await makeFolder(dirname(path));
  try {
    return openSync(path, 'a');
  } catch (thrown) {
    throw fileError(path, thrown);
  }
}

/** Runs this command again, detached from the terminal, and waits until it is ready or has ended. */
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
    child.on('message', (message: Message) => {
      if ('address' in message) resolve(message.address);
      else if ('notice' in message) printNotices([message.notice]);
      else error = InferloomError.fromJSON(message.error);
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

export interface Parent {
  id: string;
  send(message: Message): Promise<void>;
}

/** The command that waits for this process, if there is one. If it exits first, this process exits too. */
export function findParent(): Parent | undefined {
  const id = process.env[ID_VARIABLE];
  if (!id || !process.send) return undefined;
  delete process.env[ID_VARIABLE];
  const exit = (): never => process.exit(1);
  if (!process.connected) exit();
  process.once('disconnect', exit);
  return {
    id,
    send: (message) =>
      new Promise((resolve) => {
        if (!('notice' in message)) process.off('disconnect', exit);
        process.send?.(message, undefined, undefined, () => resolve());
      }),
  };
}
