// How values go to Postgres and come back.
import pg from 'pg';

/** An embedding goes in pgvector's binary form: its length, two spare bytes, and big-endian floats. */
export function toParameter(value: unknown): unknown {
  if (!(value instanceof Float32Array)) return value;
  const bytes = Buffer.alloc(4 + value.byteLength);
  bytes.writeUInt16BE(value.length);
  for (let i = 0; i < value.length; i++) bytes.writeFloatBE(value[i] as number, 4 + 4 * i);
  return bytes;
}

export function fromBinary(bytes: Buffer): Float32Array {
  return new Float32Array(new Uint8Array(bytes.swap32().subarray(4)).buffer);
}

/** By the column's name, since the type `vector` has another id in each database. */
export function withEmbedding(row: { embedding?: unknown }): unknown {
  return typeof row.embedding === 'string' ? { ...row, embedding: new Float32Array(JSON.parse(row.embedding)) } : row;
}

/** Ids and counts are far below 2⁵³. The parsers that pg shares with the rest of the program are left alone. */
export const TYPES = new pg.TypeOverrides();
TYPES.setTypeParser(pg.types.builtins.INT8, Number);
