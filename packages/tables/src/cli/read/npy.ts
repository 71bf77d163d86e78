import type { FileHandle } from 'node:fs/promises';
import { failure, sizeOf } from '@inferloom/core';
import { NPY_PREFIX_BYTES, npyHeaderLength, readNpyElements, readNpyHeader } from '@inferloom/formats/arrays/npy';
import { addRow, type Block, emptyBlock, numberedColumns, startingWith, type Table } from '../table';
import { byteReader } from './byte-reader';

const BLOCK_BYTES = 2 ** 18;
const MAX_ROW_ELEMENTS = 2 ** 22;
const MAX_ROW_BYTES = 2 ** 26;

/** The first dimension is the rows. In Fortran order a row is not contiguous, so that needs a seekable `file`. */
export async function openNpy(chunks: AsyncIterator<Uint8Array>, file?: FileHandle): Promise<Table> {
  const take = byteReader(chunks);
  const prefix = await take(NPY_PREFIX_BYTES);
  const header = readNpyHeader(
    Buffer.concat([prefix, await take(Math.max(0, npyHeaderLength(prefix) - prefix.length))]),
  );
  const { itemBytes, dataOffset } = header;
  const [total = 1, ...rowShape] = header.shape;
  const width = sizeOf(rowShape);
  if (width === 0 || width > MAX_ROW_ELEMENTS || width * itemBytes > MAX_ROW_BYTES) {
    throw failure(
      'over-limit',
      `A row of [${header.shape}] has ${width} elements.`,
      `Save rows of 1 to ${MAX_ROW_ELEMENTS} elements, and at most 64 MiB.`,
    );
  }
  const isColumnMajor = header.fortranOrder && width > 1 && total > 1;
  if (isColumnMajor && !file)
    throw failure('invalid-input', 'An array in Fortran order cannot come through a pipe.', 'Name its file.');

  async function gather(first: number, count: number): Promise<Uint8Array> {
    const length = count * itemBytes;
    const bytes = new Uint8Array(length * width);
    for (let column = 0; column < width; column++) {
      const position = dataOffset + (column * total + first) * itemBytes;
      const { bytesRead } = await (file as FileHandle).read(bytes, column * length, length, position);
      if (bytesRead < length) return bytes.subarray(0, column * length + bytesRead);
    }
    return bytes;
  }
  async function* readBlocks(): AsyncGenerator<Block> {
    const step = Math.ceil((isColumnMajor ? BLOCK_BYTES * 32 : BLOCK_BYTES) / (width * itemBytes));
    for (let first = 0; first < total; first += step) {
      const count = Math.min(step, total - first);
      const bytes = await (isColumnMajor ? gather(first, count) : take(count * width * itemBytes));
      const { data } = readNpyElements(header, bytes, [count, ...rowShape]);
      const block = emptyBlock();
      for (let row = 0, at = 0; row < count; row++, at += width)
        addRow(
          block,
          Array.isArray(data) ? data.slice(at, at + width) : data.subarray(at, at + width),
          first + row + 1,
        );
      yield block;
    }
  }
  const blocks = readBlocks();
  const { value: first = emptyBlock() } = await blocks.next();
  return {
    columns: numberedColumns(width),
    rowShape,
    sample: first.rows.slice(0, 1),
    notices: [],
    blocks: startingWith([first], blocks),
  };
}
