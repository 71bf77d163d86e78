import type { FilePart } from '@inferloom/core';
import { dataStartOf, type Entry, hasOverlap, LENGTH_BYTES, parseHeader, writeHeader } from './header';

/** The format's own limit. */
const MAX_HEADER_BYTES = 100_000_000;
/** Tensors are sorted by type and name, so those of one tower lie together. */
const MAX_RANGES = 16;

/** Makes a smaller safetensors file of the wanted tensors. A damaged header is left to the reader of the whole file. */
export function partOf(name: string, address: string, isWanted: (tensor: string) => boolean): FilePart {
  return {
    name,
    async layOut(read) {
      const start = dataStartOf(await read(0, LENGTH_BYTES));
      if (start <= LENGTH_BYTES || start > MAX_HEADER_BYTES) return undefined;
      const all = parseHeader(await read(LENGTH_BYTES, start - LENGTH_BYTES), address);
      const wanted = all.filter(([tensor]) => isWanted(tensor));
      if (wanted.length === all.length || hasOverlap(all)) return undefined;

      const ranges: { start: number; length: number }[] = [];
      let end = 0;
      const entries = wanted.map(([tensor, entry]): [string, Entry] => {
        const [[from, to], last] = [entry.data_offsets, ranges.at(-1)];
        if (last && last.start + last.length === start + from) last.length += to - from;
        else if (to > from) ranges.push({ start: start + from, length: to - from });
        end += to - from;
        return [tensor, { ...entry, data_offsets: [end - (to - from), end] }];
      });
      return ranges.length <= MAX_RANGES ? { head: writeHeader(entries), ranges } : undefined;
    },
  };
}
