import { unzipSync } from 'fflate';
import { invalid, unsupported } from './graph/problems';

/** What is unpacked from one zip may be this many bytes, and more in proportion to the zip. Weights hardly shrink. */
const SPARE_BYTES = 2 ** 28;
const BYTES_PER_BYTE = 16;
const MOST_BYTES = 2 ** 31;
const MOST_ENTRIES = 10_000;

/** What macOS adds when it packs a folder. */
const LITTER = /(^|\/)(__MACOSX\/|\.DS_Store$)|\/$/;

/** An archive in memory. Only the entries that are read are unpacked. */
export class Zip {
  readonly #bytes: Uint8Array;
  /** By the names that readers ask for. */
  readonly #entries: Map<string, { name: string; size: number }>;
  #allowed: number;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.#allowed = Math.min(MOST_BYTES, SPARE_BYTES + BYTES_PER_BYTE * bytes.length);
    const entries: { name: string; size: number }[] = [];
    this.#unzip(({ name, size, originalSize }) => {
      if (entries.push({ name, size: Math.max(size, originalSize) }) > MOST_ENTRIES)
        throw new Error('too many entries');
      return false;
    });
    const files = entries.filter(({ name }) => !LITTER.test(name));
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
    if (this.#allowed < 0) unsupported(`a zip whose "${name}" unpacks to ${entry.size} bytes`);
    let found = 0;
    const isFirstMatch = (each: { name: string; size: number; originalSize: number }): boolean =>
      each.name === entry.name && Math.max(each.size, each.originalSize) === entry.size && found++ === 0;
    return this.#unzip(isFirstMatch)[entry.name] as Uint8Array;
  }

  #unzip(filter: (entry: { name: string; size: number; originalSize: number }) => boolean): Record<string, Uint8Array> {
    try {
      return unzipSync(this.#bytes, { filter });
    } catch (thrown) {
      return invalid(`the zip cannot be unpacked (${(thrown as Error).message})`);
    }
  }
}
