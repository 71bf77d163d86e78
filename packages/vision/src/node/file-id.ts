import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';

/** The same for any two names of one file, through links or in another letter case. A file that is not there goes by its path. */
export async function fileIdOf(path: string): Promise<string> {
  const file = await stat(path, { bigint: true }).catch(() => undefined);
  // Some network drives number every file 0.
  return file?.ino ? `${file.dev}:${file.ino}` : resolve(path);
}
