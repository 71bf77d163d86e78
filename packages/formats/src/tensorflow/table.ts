import { BinaryReader } from '@bufbuild/protobuf/wire';
import { invalid, unsupported } from '@inferloom/graph/errors';
import { dataViewOf } from '@inferloom/graph/tensor/bytes';
import crc32c from 'crc-32/crc32c.js';

const FOOTER = 48;
const MAGIC = 0xdb4775248b80fb57n;
/** After each block: how it is compressed, and its checksum. */
const TRAILER = 5;
/** Keys share their beginnings, so a small table could spell out a great many long ones. */
const MAX_KEY_BYTES = 2 ** 26;

/** A CRC-32C, rotated and offset as TensorFlow stores it. */
export function checksumOf(bytes: Uint8Array): number {
  const crc = crc32c.buf(bytes);
  return (((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0;
}

/** A key has a character for each byte. */
export const keyOf = (bytes: Uint8Array): string => Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');

/** Reads a sorted table in LevelDB's format: blocks of entries, and one more block that says where they are. */
export function readTable(bytes: Uint8Array): Map<string, Uint8Array> {
  const view = dataViewOf(bytes);
  if (bytes.length < FOOTER || view.getBigUint64(bytes.length - 8, true) !== MAGIC)
    invalid("it is not a whole checkpoint's index");
  let [bytesLeft, keyBytesLeft] = [bytes.length, MAX_KEY_BYTES];

  function blockAt(handle: BinaryReader): [key: string, value: Uint8Array][] {
    const start = Number(handle.uint64());
    const end = start + Number(handle.uint64());
    bytesLeft -= end - start + TRAILER;
    if (bytesLeft < 0 || end + TRAILER > bytes.length) invalid('a block lies outside it');
    if (checksumOf(bytes.subarray(start, end + 1)) !== view.getUint32(end + 1, true)) invalid('a block is damaged');
    if (bytes[end] !== 0) unsupported('a compressed index');
    // A block ends with the places where a search may start, and their number.
    const block = bytes.subarray(start, Math.max(start, end - 4 - 4 * view.getUint32(end - 4, true)));
    const reader = new BinaryReader(block);
    const take = (length: number): Uint8Array => {
      reader.pos += length;
      return reader.pos > block.length
        ? invalid('an entry is cut off')
        : block.subarray(reader.pos - length, reader.pos);
    };
    const entries: [string, Uint8Array][] = [];
    for (let key = ''; reader.pos < block.length; ) {
      const [shared, own, length] = [reader.uint32(), reader.uint32(), reader.uint32()];
      keyBytesLeft -= shared + own;
      if (keyBytesLeft < 0) unsupported('an index with such long names');
      key = key.slice(0, shared) + keyOf(take(own));
      entries.push([key, take(length)]);
    }
    return entries;
  }

  const footer = new BinaryReader(bytes.subarray(-FOOTER));
  // The first two numbers place a block that checkpoints leave empty.
  footer.uint64();
  footer.uint64();
  return new Map(blockAt(footer).flatMap(([, handle]) => blockAt(new BinaryReader(handle))));
}
