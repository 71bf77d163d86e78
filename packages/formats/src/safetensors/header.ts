import * as z from 'zod/mini';
import { conform, parseJson, whole } from '../format';

const entrySchema = z.object({ dtype: z.string(), shape: z.array(whole), data_offsets: z.tuple([whole, whole]) });
export type Entry = z.output<typeof entrySchema>;

/** A file opens with the length of its header, in this many bytes. */
export const LENGTH_BYTES = 8;

/** Where the tensors' data starts, given at least the first bytes of the file. */
export const dataStartOf = ({ buffer, byteOffset, length }: Uint8Array): number =>
  LENGTH_BYTES + (length < LENGTH_BYTES ? 0 : new DataView(buffer, byteOffset).getUint32(0, true));

/** The tensors that a header lists, in the order that they lie in the file. */
export function parseHeader(bytes: Uint8Array, address: string): [name: string, entry: Entry][] {
  const title = `The header of ${address}`;
  // It is copied, since browsers decode no resizable buffer.
  const { __metadata__: _, ...header } = conform(z.looseObject({}), parseJson(new Uint8Array(bytes), title), title);
  return Object.entries(conform(z.record(z.string(), entrySchema), header, title)).sort(
    ([, { data_offsets: a }], [, { data_offsets: b }]) => a[0] - b[0] || a[1] - b[1],
  );
}

/** Shared bytes would let a small file ask for any amount of memory. */
export const hasOverlap = (entries: [string, Entry][]): boolean =>
  entries.some(
    (
      [
        ,
        {
          data_offsets: [from, to],
        },
      ],
      i,
    ) => to < from || from < (entries[i - 1]?.[1].data_offsets[1] ?? 0),
  );

/** The start of a file that holds these tensors. It is padded, so that their data is aligned. */
export function writeHeader(entries: [string, Entry][]): Uint8Array {
  const json = new TextEncoder().encode(JSON.stringify(Object.fromEntries(entries)));
  const length = Math.ceil(json.length / 8) * 8;
  const bytes = new Uint8Array(LENGTH_BYTES + length).fill(0x20);
  new DataView(bytes.buffer).setBigUint64(0, BigInt(length), true);
  bytes.set(json, LENGTH_BYTES);
  return bytes;
}
