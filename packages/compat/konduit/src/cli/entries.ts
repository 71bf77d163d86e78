// The list of running servers: a file for each, which is valid only while that server's socket accepts connections.
// A process id is never trusted, since the system reuses them.

import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { connect } from 'node:net';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { failure, InferloomError, suggest } from '@inferloom/core';
import { fileError, throwFileError } from '@inferloom/store/node/file-error';
import { writeWhole } from '@inferloom/store/node/write-whole';

export interface Entry {
  id: string;
  pid: number;
  socket: string;
  generation: 1 | 2;
  /** Of the first generation's files. */
  inputNames?: string[];
  status: 'starting' | 'started';
  /** `host:port`, after `https://` with TLS, once it is open. */
  address?: string;
}

/** A lock that has not been refreshed for `stale` belonged to a process that died. */
const LOCK = {
  realpath: false,
  stale: 5000,
  retries: { retries: 200, minTimeout: 5, maxTimeout: 100 },
  onCompromised() {},
};

const home = (): string => resolve(process.env.KONDUIT_WORKING_DIR || join(homedir(), '.konduit-serving'));
export const entriesFolder = (): string => join(home(), 'inferloom');
const fileOf = (id: string): string => join(entriesFolder(), `${id}.json`);
export const logFileOf = (id: string): string =>
  resolve(process.env.KONDUIT_COMMAND_LOGS_DIR || join(home(), 'command_logs'), `${id}.log`);

export async function makeFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true, mode: 0o700 }).catch(throwFileError(path));
}

async function isListening(path: string): Promise<boolean> {
  const socket = connect({ path });
  try {
    await once(socket, 'connect');
    return true;
  } catch (thrown) {
    // A server whose backlog is full is still running.
    return (thrown as NodeJS.ErrnoException).code === 'EAGAIN';
  } finally {
    socket.destroy();
  }
}

async function read(id: string): Promise<Entry | undefined> {
  try {
    const entry = JSON.parse(await readFile(fileOf(id), 'utf8'));
    return entry.id === id && typeof entry.socket === 'string' ? entry : undefined;
  } catch {
    return undefined;
  }
}

export async function findRunning(id: string): Promise<Entry | undefined> {
  const entry = await read(id);
  return entry && (await isListening(entry.socket)) ? entry : undefined;
}

/** Under a lock, removes a dead server's entry and writes `next` in its place. */
async function replace(id: string, next?: Entry): Promise<void> {
  try {
    const release = await (await import('proper-lockfile')).default.lock(fileOf(id), LOCK);
    try {
      if (await findRunning(id)) {
        if (next) throw idTaken(id);
        return;
      }
      const { socket } = (await read(id)) ?? {};
      if (socket && /inferloom-[\da-f]+\.sock$/.test(socket)) await rm(socket, { force: true });
      await (next ? writeEntry(next) : rm(fileOf(id), { force: true }));
    } finally {
      await release();
    }
  } catch (thrown) {
    throw thrown instanceof InferloomError ? thrown : fileError(fileOf(id), thrown);
  }
}

export const idTaken = (id: string): InferloomError =>
  failure(
    'name-taken',
    `A server with the id "${id}" is running.`,
    `Choose another, or run "inferloom konduit stop ${id}".`,
  );

export const writeEntry = (entry: Entry): Promise<void> => writeWhole(fileOf(entry.id), JSON.stringify(entry));

/** Lists this process until it exits. Its socket must already be listening. */
export async function addEntry(entry: Entry): Promise<void> {
  await replace(entry.id, entry);
  process.on('exit', () => rmSync(fileOf(entry.id), { force: true }));
}

/** The servers that are running. The entries of those that were killed are cleared. */
export async function allRunning(): Promise<Entry[]> {
  const files = await readdir(entriesFolder()).catch((thrown) =>
    thrown.code === 'ENOENT' ? [] : Promise.reject(fileError(entriesFolder(), thrown)),
  );
  const ids = files.filter((file) => file.endsWith('.json')).map((file) => file.slice(0, -'.json'.length));
  const entries = await Promise.all(ids.sort().map(async (id) => (await findRunning(id)) ?? void (await replace(id))));
  return entries.filter((entry) => entry !== undefined);
}

export async function entryOf(id: string): Promise<Entry> {
  const all = await allRunning();
  const entry = all.find((each) => each.id === id);
  if (entry) return entry;
  const ids = all.map((each) => each.id);
  const remedy = ids.length > 0 ? suggest(id, ids, 'ids') : 'Start one with "inferloom konduit serve".';
  throw failure('not-found', `No server with the id "${id}" is running.`, remedy);
}
