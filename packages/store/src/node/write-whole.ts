import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

const DRAFT = /^(.*)\.[\da-f-]{36}\.draft$/;

/** Writes a file whole or not at all. The usual libraries for this take a full disk's short write for a whole one. */
export async function writeWhole(path: string, data: string | Uint8Array): Promise<void> {
  // Our draft is taken for a dead writer's only by a finished write or read of this file, so this ends.
  while (!(await writeDraft(path, data)));
  await removeDrafts(path);
}

/** False if the draft was gone before it could be moved into place. */
async function writeDraft(path: string, data: string | Uint8Array): Promise<boolean> {
  const draft = `${path}.${randomUUID()}.draft`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await writeFile(draft, data);
    return await rename(draft, path).then(
      () => true,
      (thrown) => thrown.code !== 'ENOENT' && Promise.reject(thrown),
    );
  } finally {
    await rm(draft, { force: true });
  }
}

/** Clears what writers of this file left when they were killed. One that is still alive writes again. */
export async function removeDrafts(path: string): Promise<void> {
  const names = await readdir(dirname(path)).catch(() => []);
  const drafts = names.filter((name) => DRAFT.exec(name)?.[1] === basename(path));
  await Promise.allSettled(drafts.map((name) => rm(join(dirname(path), name))));
}
