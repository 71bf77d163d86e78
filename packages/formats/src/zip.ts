import { invalid, unsupported } from '@inferloom/graph/errors';
import { dataViewOf } from '@inferloom/graph/tensor/bytes';
import crc32 from 'crc-32';
import { type UnzipFileFilter, unzipSync } from 'fflate';
import { guarded } from './guarded';

/** What is unpacked from one zip may be this many bytes, and more in proportion to the zip. Weights hardly shrink. */
const SPARE_BYTES = 2 ** 28;
const BYTES_PER_BYTE = 16;
const MAX_BYTES = 2 ** 31;
const MAX_ENTRIES = 10_000;
/** JSON shrinks a thousandfold, and takes twenty times its size once parsed. */
const MAX_JSON_BYTES = 2 ** 24;

/** What macOS adds when it packs a folder. */
const IGNORED_ENTRIES = /(^|\/)(__MACOSX\/|\.DS_Store$)|\/$/;

const FAULT = 'the zip cannot be unpacked';

interface Entry {
  name: string;
  size: number;
  /** Its place in the zip's directory. */
  index: number;
}

/** An archive in memory. Only the entries that are read are unpacked. */
export class Zip {
  readonly #bytes: Uint8Array;
  /** By the names that readers ask for. */
  readonly #entries: Map<string, Entry>;
  #allowed: number;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.#allowed = Math.min(MAX_BYTES, SPARE_BYTES + BYTES_PER_BYTE * bytes.length);
    const entries: Entry[] = [];
    const note: UnzipFileFilter = ({ name, size, originalSize }) => {
      if (entries.length === MAX_ENTRIES) unsupported(`a zip of more than ${MAX_ENTRIES} entries`);
      entries.push({ name, size: Math.max(size, originalSize), index: entries.length });
      return false;
    };
    guarded(FAULT, () => unzipSync(bytes, { filter: note }));
    const files = entries.filter(({ name }) => !IGNORED_ENTRIES.test(name));
    // A model that was unpacked and packed again often sits in a folder.
    const folder = /^[^/]+\//.exec(files[0]?.name ?? '')?.[0] ?? '';
    const skipped = files.every(({ name }) => name.startsWith(folder)) ? folder.length : 0;
    this.#entries = new Map(files.map((entry) => [entry.name.slice(skipped), entry]));
  }

  get names(): string[] {
    return [...this.#entries.keys()];
  }

  has(name: string): boolean {
    return this.#entries.has(name);
  }

  /** The caller owns the bytes. */
  read(name: string): Uint8Array {
    const entry = this.#entries.get(name) ?? invalid(`the zip has no "${name}"`);
    this.#allowed -= entry.size;
    if (this.#allowed < 0 || (name.endsWith('.json') && entry.size > MAX_JSON_BYTES))
      unsupported(`a zip whose "${name}" unpacks to ${entry.size} bytes`);
    return guarded(FAULT, () => {
      let index = 0;
      const bytes = unzipSync(this.#bytes, { filter: () => index++ === entry.index })[entry.name] as Uint8Array;
      const isSound = crc32.buf(bytes) === checksumAt(this.#bytes, entry.index);
      return isSound ? bytes : invalid(`"${name}" does not match its checksum in the zip`);
    });
  }
}

/** The marks of the record that ends a zip, and of the one before it that points to ZIP64's. */
const [END, LOCATOR] = [0x06054b50, 0x07064b50];

/** fflate neither checks an entry's CRC-32 nor tells it, so it is read from the directory. */
function checksumAt(bytes: Uint8Array, index: number): number {
  const view = dataViewOf(bytes);
  const [short, word] = [(at: number) => view.getUint16(at, true), (at: number) => view.getUint32(at, true)];
  let end = bytes.length - 22;
  while (word(end) !== END) end--;
  let at = word(end - 20) === LOCATOR ? word(word(end - 12) + 48) : word(end + 16);
  // Each record has 46 bytes, and then a name, extra fields and a comment.
  for (let passed = 0; passed < index; passed++) at += 46 + short(at + 28) + short(at + 30) + short(at + 32);
  return view.getInt32(at + 16, true);
}
