import { open } from 'node:fs/promises';
import { isNpy } from '@inferloom/formats/arrays/npy';
import { throwFileError } from '@inferloom/store/node/file-error';
import { formatOf, type TableFlags } from '../flags';
import { startingWith, type Table } from '../table';
import { openCsv } from './csv';
import { openJsonLines } from './json-lines';
import { openNpy } from './npy';
import { readLines } from './text';

/** The columns that the pipeline and the flags may ask for. */
export interface Expected {
  names: string[];
  optional: string[];
}

/** A batch never spans chunks, and large batches are faster. */
const CHUNK_BYTES = 2 ** 19;
/** The first chunk is small, since it is parsed several times to find the layout. */
const FIRST_BYTES = 2 ** 17;

/** Opens a file, or stdin for `-`, and closes it when `use` is done. */
export async function withTable<T>(
  path: string,
  flags: TableFlags,
  expected: Expected,
  use: (table: Table) => Promise<T>,
): Promise<T> {
  const fail = throwFileError(path);
  const file = path === '-' ? undefined : await open(path).catch(fail);
  const stream = file?.createReadStream({ highWaterMark: CHUNK_BYTES, autoClose: false }) ?? process.stdin;
  async function* read(): AsyncGenerator<Uint8Array> {
    try {
      yield* stream;
    } catch (thrown) {
      fail(thrown);
    }
  }
  try {
    const rest = read();
    const { value: first = new Uint8Array() } = await rest.next();
    const parts = first.length > FIRST_BYTES ? [first.subarray(0, FIRST_BYTES), first.subarray(FIRST_BYTES)] : [first];
    const chunks = startingWith<Uint8Array>(parts, rest);
    const isJson = /^\s*[[{]/.test(new TextDecoder().decode(first.subarray(0, 64)));
    const format = flags.from ?? formatOf(path) ?? (isNpy(first) ? 'npy' : isJson ? 'jsonl' : 'csv');
    if (format === 'npy') return await use(await openNpy(chunks, file));
    const pieces = readLines(chunks, flags.encoding);
    return await use(
      await (format === 'csv' ? openCsv(pieces, flags, expected.names) : openJsonLines(pieces, expected.optional)),
    );
  } finally {
    stream.destroy();
    await file?.close();
  }
}
