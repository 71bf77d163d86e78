import { type FileHandle, open } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { failure } from '@inferloom/core';
import { fileError } from '@inferloom/store/node/file-error';
import { findRunning, logFileOf } from './entries';

const CHUNK_BYTES = 2 ** 16;
const POLL_MS = 200;
const NEWLINE = 10;

/** Where the last lines start. A log may be large, so it is read from its end. */
async function startOfLast(file: FileHandle, lines: number): Promise<number> {
  const { size } = await file.stat();
  if (lines === 0 || lines === Infinity) return lines ? 0 : size;
  let left = lines;
  // Skips the file's final line feed.
  for (let end = size - 1; end > 0; end -= CHUNK_BYTES) {
    const start = Math.max(0, end - CHUNK_BYTES);
    const { buffer } = await file.read(Buffer.alloc(end - start), 0, end - start, start);
    for (let i = buffer.length - 1; i >= 0; i--) if (buffer[i] === NEWLINE && --left === 0) return start + i + 1;
  }
  return 0;
}

async function* chunksOf(file: FileHandle, start: number, isFollowed: () => Promise<boolean>): AsyncGenerator<Buffer> {
  for (let [position, isLast] = [start, false]; ; ) {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES, position);
    position += bytesRead;
    if (bytesRead > 0) yield buffer.subarray(0, bytesRead);
    else if (isLast) return;
    else if (await isFollowed()) await sleep(POLL_MS);
    else isLast = true;
  }
}

export async function logs(id: string, { follow, lines }: { follow?: boolean; lines: number }): Promise<void> {
  const path = logFileOf(id);
  const file = await open(path).catch((thrown) => {
    if (thrown.code !== 'ENOENT') throw fileError(path, thrown);
    throw failure('not-found', `No server with the id "${id}" has a log.`, '"inferloom konduit list" shows the ids.');
  });
  try {
    const isFollowed = async (): Promise<boolean> => Boolean(follow && (await findRunning(id)));
    await pipeline(chunksOf(file, await startOfLast(file, lines), isFollowed), process.stdout, { end: false });
  } finally {
    await file.close();
  }
}
