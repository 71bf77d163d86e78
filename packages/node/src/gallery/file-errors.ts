import { locate } from '@inferloom/core/errors';

const FULL = 'Free some space. Everyone enrolled before is kept.';
const DENIED = 'Check the permissions of the file and its folder.';
const LOCKED = 'Another process has been writing it for too long. Try again.';

const REMEDIES: Record<string, string> = {
  ENOSPC: FULL,
  EDQUOT: FULL,
  SQLITE_FULL: FULL,
  EACCES: DENIED,
  SQLITE_READONLY: DENIED,
  SQLITE_CANTOPEN: DENIED,
  ELOCKED: LOCKED,
  SQLITE_BUSY: LOCKED,
  EISDIR: 'Name a file, not a folder.',
  SQLITE_CORRUPT: 'Restore it from a backup.',
};

/** By number, since the binding has no name for some of the extended codes that refine them. */
const SQLITE_CODES: Record<number, string> = { 5: 'SQLITE_BUSY', 8: 'SQLITE_READONLY', 14: 'SQLITE_CANTOPEN' };

export function codeOf(thrown: unknown): string {
  const { code = '', rawCode = 0 } = thrown as { code?: string; rawCode?: number };
  return SQLITE_CODES[rawCode & 0xff] ?? code;
}

/** For `catch`: gives an error of a gallery's file its path and a remedy. */
export const failAt =
  (path: string) =>
  (thrown: unknown): never => {
    throw locate(thrown, { file: path }, 'storage-failed', REMEDIES[codeOf(thrown)] ?? 'Check the path and the disk.');
  };
