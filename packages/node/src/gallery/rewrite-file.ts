import { randomUUID } from 'node:crypto';
import { access, constants, mkdir, open, readdir, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

/** A lock that has not been refreshed for this long belonged to a process that died. */
const STALE_MS = 5000;
/** About a minute. */
const RETRIES = { retries: 600, minTimeout: 5, maxTimeout: 100, randomize: true };
const ATTEMPTS = 5;
const DRAFT = /^\.[\da-f-]{36}\.draft$/;

type Produce = () => Promise<Uint8Array | undefined>;

let locks: ReturnType<typeof loadLocks> | undefined;

/** The library installs exit handlers, so only a program that writes loads it. */
async function loadLocks(): Promise<typeof import('proper-lockfile')> {
  // One of them would end the process at a limit on file size, where Node just fails the write.
  process.on('SIGXFSZ', () => {});
  return (await import('proper-lockfile')).default;
}

export function unlessMissing(thrown: NodeJS.ErrnoException): undefined {
  if (thrown.code !== 'ENOENT') throw thrown;
}

/**
 * Replaces a file with what `produce` makes of it, unless that is nothing. Readers see the old file or
 * the new one, and no writer's change is lost. `produce` must read the file itself, and may run again.
 */
export async function rewriteFile(given: string, produce: Produce): Promise<void> {
  locks ??= loadLocks();
  const { lock } = await locks;
  await mkdir(dirname(given), { recursive: true });
  const path = (await realpath(given).catch(unlessMissing)) ?? given;
  // Check permissions first, since the lock would retry for a minute.
  await access(dirname(path), constants.W_OK);
  await access(path, constants.W_OK).catch(unlessMissing);
  for (let attempt = 1; ; attempt++) {
    const release = await lock(path, { realpath: false, stale: STALE_MS, retries: RETRIES, onCompromised: () => {} });
    try {
      return await replace(path, produce);
    } catch (thrown) {
      const lostLock = (thrown as NodeJS.ErrnoException).code === 'ENOENT';
      if (!lostLock || attempt === ATTEMPTS) throw thrown;
    } finally {
      await release().catch(() => {});
    }
  }
}

/**
 * A writer that stalls loses its lock without knowing. So each makes its draft, deletes all others and
 * only then reads: a writer that lost its lock has no draft left to rename. That clears up after crashes too.
 */
async function replace(path: string, produce: Produce): Promise<void> {
  const [folder, name] = [dirname(path), basename(path)];
  const own = `${name}.${randomUUID()}.draft`;
  const draft = await open(join(folder, own), 'wx', 0o600);
  try {
    for (const other of await readdir(folder)) {
      const isDraft = other !== own && other.startsWith(name) && DRAFT.test(other.slice(name.length));
      if (isDraft) await rm(join(folder, other), { force: true });
    }
    const bytes = await produce();
    if (!bytes) return;
    const old = await stat(path).catch(unlessMissing);
    if (old) await Promise.allSettled([draft.chmod(old.mode), draft.chown(old.uid, old.gid)]);
    await draft.writeFile(bytes);
    await draft.sync();
    await draft.close();
    await rename(join(folder, own), path);
    await syncFolder(folder);
  } finally {
    await draft.close();
    await rm(join(folder, own), { force: true });
  }
}

/** Makes the rename outlast a power cut. Windows cannot sync a folder. */
async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder).catch(() => undefined);
  await handle?.sync().catch(() => {});
  await handle?.close();
}
