import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

const TEMP_FILE = /^(.*)\.[\da-f-]{36}\.draft$/;

export const tempPathOf = (path: string): string => `${path}.${randomUUID()}.draft`;

/** Writes a file atomically. The usual libraries for this miss the short write that a full disk causes. */
export async function writeWhole(path: string, data: string | Uint8Array | Uint8Array[]): Promise<void> {
  // Only another process's completed write or read of this file removes our temporary file, so this loop ends.
  while (!(await writeAndRename(path, data)));
  await removeTempFiles(path);
}

/** False if the temporary file was removed before it could be renamed. */
async function writeAndRename(path: string, data: string | Uint8Array | Uint8Array[]): Promise<boolean> {
  const temp = tempPathOf(path);
  await mkdir(dirname(path), { recursive: true });
  try {
    await writeFile(temp, data);
    return await rename(temp, path).then(
      () => true,
      (thrown) => thrown.code !== 'ENOENT' && Promise.reject(thrown),
    );
  } finally {
    await rm(temp, { force: true });
  }
}

/** Removes the temporary files that killed writers left. A live writer whose file is removed writes it again. */
export async function removeTempFiles(path: string): Promise<void> {
  const names = await readdir(dirname(path)).catch(() => []);
  const stale = names.filter((name) => TEMP_FILE.exec(name)?.[1] === basename(path));
  await Promise.allSettled(stale.map((name) => rm(join(dirname(path), name))));
}
