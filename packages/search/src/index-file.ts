// A saved index is a safetensors file, so that other languages can read it: the header's length in eight bytes, the
// header as JSON, and the rows as little-endian floats.
import { failure } from '@inferloom/core/errors';
import { describeValue } from '@inferloom/core/values/kinds';
import { MAX_DIMENSIONS } from './embedding';
import { dot } from './similarity';

type Id = string | number;

const FORMAT = 'inferloom-index-1';
/** Rounding to float32 moves a unit vector's squared length by far less. */
const LENGTH_TOLERANCE = 1e-4;

export const isId = (id: unknown): id is Id => typeof id === 'string' || Number.isFinite(id);

export function writeIndexFile<Key extends Id>(
  ids: Key[],
  dimensions: number,
  rowOf: (id: Key) => Float32Array,
): Uint8Array<ArrayBuffer> {
  const size = ids.length * dimensions * 4;
  const embeddings = { dtype: 'F32', shape: [ids.length, dimensions], data_offsets: [0, size] };
  const metadata = { format: FORMAT, ids: JSON.stringify(ids) };
  const header = new TextEncoder().encode(JSON.stringify({ __metadata__: metadata, embeddings }));
  const start = 8 + Math.ceil(header.length / 8) * 8;
  const bytes = new Uint8Array(start + size).fill(0x20, 8, start);
  new DataView(bytes.buffer).setUint32(0, start - 8, true);
  bytes.set(header, 8);
  const rows = new Float32Array(bytes.buffer, start);
  for (const [index, id] of ids.entries()) rows.set(rowOf(id), index * dimensions);
  return bytes;
}

const damaged = (fault: string, cause?: unknown): Error =>
  failure('invalid-input', `The saved index ${fault}.`, 'Pass the whole of what toBytes() gave.', cause);

/** `onRow` is given the same array each time. */
export function readIndexFile(given: unknown, onRow: (id: Id, embedding: Float32Array) => void): void {
  const bytes = given instanceof ArrayBuffer ? new Uint8Array(given) : given;
  if (!(bytes instanceof Uint8Array)) throw damaged(`is ${describeValue(given)}, not bytes`);
  const { ids, dimensions, start } = readHeader(bytes);
  const rowBytes = dimensions * 4;
  const expected = start + ids.length * rowBytes;
  if (bytes.length !== expected) throw damaged(`has ${bytes.length} bytes, and should have ${expected}`);
  // The bytes may start at any offset, so each row is copied.
  const row = new Float32Array(dimensions);
  const target = new Uint8Array(row.buffer);
  for (const [index, id] of ids.entries()) {
    target.set(bytes.subarray(start + index * rowBytes, start + (index + 1) * rowBytes));
    if (!(Math.abs(dot(row, row) - 1) < LENGTH_TOLERANCE)) throw damaged(`is damaged in row ${index}`);
    onRow(id, row);
  }
}

function readHeader(bytes: Uint8Array): { ids: Id[]; dimensions: number; start: number } {
  try {
    const start = 8 + new DataView(bytes.buffer, bytes.byteOffset, bytes.length).getUint32(0, true);
    const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes.subarray(8, start));
    const { __metadata__: metadata, embeddings } = JSON.parse(text);
    const [ids, [count, dimensions]] = [JSON.parse(metadata.ids), embeddings.shape];
    const hasIds = Array.isArray(ids) && ids.every(isId) && ids.length === count && new Set(ids).size === count;
    const hasRows = embeddings.dtype === 'F32' && Number.isInteger(dimensions) && dimensions >= 0;
    if (metadata.format === FORMAT && hasIds && hasRows && dimensions <= MAX_DIMENSIONS)
      return { ids, dimensions, start };
    throw new Error('Its header does not describe an index.');
  } catch (cause) {
    throw damaged('is cut off, damaged or another kind of file', cause);
  }
}
