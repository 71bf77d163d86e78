import { locate } from '@inferloom/core/errors';

const FULL = 'Free some space. Everyone enrolled before is kept.';
const DENIED = 'Check the permissions of the file and its folder.';
const LOCKED = 'Another process has been writing it for too long. Try again.';

const REMEDIES: Record<string, string> = {
  ENOSPC: FULL,
  SQLITE_FULL: FULL,
  EACCES: DENIED,
  SQLITE_READONLY: DENIED,
  ELOCKED: LOCKED,
  SQLITE_BUSY: LOCKED,
  EISDIR: 'Name a file, not a folder.',
  SQLITE_CORRUPT: 'Restore it from a backup.',
};

/** For `catch`: gives an error of a gallery's file its path and a remedy. */
export const failAt =
  (path: string) =>
  (thrown: unknown): never => {
    const { code = '' } = thrown as NodeJS.ErrnoException;
    throw locate(thrown, { file: path }, 'storage-failed', REMEDIES[code] ?? 'Check the path and the disk.');
  };
