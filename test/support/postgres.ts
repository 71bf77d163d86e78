// A real Postgres with pgvector, for tests and benchmarks.
import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import pg from 'pg';
import { isOpenToAll, POSTGRES } from './paths';
import { freePort } from './ports';

export const PASSWORD = 'open-sesame';

/** Postgres refuses to run as root, so it then runs as nobody. */
const USER = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;

/** A link to the programs, and root's own temporary folder, may be out of nobody's reach. */
const program = (name: string) => join(realpathSync(POSTGRES), name);
const SCRATCH = USER && !isOpenToAll(realpathSync(tmpdir())) ? '/tmp' : realpathSync(tmpdir());

/** Only a power cut would show the lack of `fsync`. */
const FOR_TESTS = { fsync: 'off', shared_buffers: '32MB', autovacuum: 'off' };

export const giveToPostgres = (path: string) => USER && chownSync(path, USER.uid, USER.gid);

/** Runs a statement on a connection of its own, and gives the rows. */
export async function sql(url: string, text: string, values?: unknown[]) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

async function initialise(folder: string) {
  mkdirSync(folder, { recursive: true });
  giveToPostgres(folder);
  writeFileSync(join(folder, 'password'), PASSWORD);
  giveToPostgres(join(folder, 'password'));
  const flags = '-D data -U postgres -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync'.split(' ');
  await promisify(execFile)(program('initdb'), flags, { cwd: folder, ...USER });
}

/** Starts a server on a free port of 127.0.0.1. Its data outlasts it only in a `folder` that is given. */
export async function startPostgres({ folder: kept = '', settings = FOR_TESTS as Record<string, string> } = {}) {
  const folder = kept || mkdtempSync(join(SCRATCH, 'inferloom-postgres-'));
  if (!existsSync(join(folder, 'data/PG_VERSION'))) await initialise(folder);
  const port = await freePort();
  const all = { port, listen_addresses: '127.0.0.1', unix_socket_directories: '', ...settings };
  const flags = ['-D', 'data', ...Object.entries(all).flatMap(([name, value]) => ['-c', `${name}=${value}`])];
  const urlOf = (database: string) => `postgres://postgres:${PASSWORD}@127.0.0.1:${port}/${database}`;
  let stop = async (_how?: 'fast' | 'immediate') => {};

  async function start() {
    const child = spawn(program('postgres'), flags, {
      cwd: folder,
      stdio: ['ignore', 'ignore', 'pipe'],
      ...USER,
    });
    const exited = once(child, 'close');
    const abandon = () => child.kill('SIGQUIT');
    process.once('exit', abandon);
    stop = async (how = 'fast') => {
      child.kill(how === 'fast' ? 'SIGINT' : 'SIGQUIT');
      await exited;
      process.off('exit', abandon);
    };
    let log = '';
    await new Promise<void>((resolve, reject) => {
      createInterface(child.stderr).on('line', (line) => {
        log = `${log}\n${line}`.slice(-2000);
        if (line.includes('ready to accept connections')) resolve();
      });
      exited.then(() => reject(new Error(`Postgres did not start: ${log}`)), reject);
    });
  }

  await start();
  return {
    folder,
    urlOf,
    /** The URL of a new, empty database. */
    async createDatabase(name = `test_${randomUUID().slice(0, 8)}`) {
      await sql(urlOf('postgres'), `create database ${name}`);
      return urlOf(name);
    },
    /** `immediate` is a crash: nothing more is written, and the next start replays the log. */
    stop: (how?: 'fast' | 'immediate') => stop(how),
    /** Again, on the same port. */
    start,
    async close() {
      await stop(kept ? 'fast' : 'immediate');
      if (!kept) rmSync(folder, { recursive: true });
    },
  };
}

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;
