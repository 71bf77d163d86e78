import { unwatchFile, watchFile } from 'node:fs';

/** A few frames of a stream. */
const POLL_MS = 100;

/** Polling follows a file that is replaced or is not there yet, on any file system, and keeps no process alive. */
export function watch(path: string, onChange: () => void): () => void {
  watchFile(path, { interval: POLL_MS, persistent: false }, onChange);
  return () => unwatchFile(path, onChange);
}
