import { readFile } from 'node:fs/promises';
import { failure, type InferloomError, reasonOf } from '@inferloom/core/errors';
import { writeWhole } from './write-whole';

const FILE_ERRORS: Record<string, [reason: string, remedy: string]> = {
  ENOENT: ['does not exist.', 'Check the path.'],
  EISDIR: ['is a folder.', 'Name a file.'],
  ENOTDIR: ['has a file where a folder should be.', 'Check the path.'],
  EEXIST: ['has a file where a folder should be.', 'Check the path.'],
  ERR_FS_FILE_TOO_LARGE: ['is over the limit of 2 GB.', 'Use a smaller file, or a model with external data.'],
  EACCES: ['is not open to this user.', 'Check its permissions.'],
};

export function fileError(path: string, thrown: unknown): InferloomError {
  const { code = '' } = thrown as NodeJS.ErrnoException;
  // Most often a file's content in base64, which must not fill the message or its cause.
  if (code === 'ENAMETOOLONG') {
    const remedy = "To give a file's content, pass its bytes or a data: URL.";
    return failure('file-error', `${path.slice(0, 60)}… is too long for a path.`, remedy);
  }
  const [reason, remedy] = FILE_ERRORS[code] ?? [`cannot be used: ${reasonOf(thrown)}`, 'Check the path and the disk.'];
  return failure('file-error', `${path} ${reason}`, remedy, thrown);
}

/** For `.catch()` on a call of `node:fs`. */
export const throwFileError =
  (path: string) =>
  (thrown: unknown): never => {
    throw fileError(path, thrown);
  };

/** Reads a file that the user named. A failure is a `file-error`. */
export const readUserFile = (path: string): Promise<Buffer<ArrayBuffer>> => readFile(path).catch(throwFileError(path));

/** Writes a file that the user named, atomically. A failure is a `file-error`. */
export const writeUserFile = (path: string, data: string | Uint8Array): Promise<void> =>
  writeWhole(path, data).catch(throwFileError(path));
