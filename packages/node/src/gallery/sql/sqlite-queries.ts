import { setImmediate } from 'node:timers/promises';
import { getOrInsert } from '@inferloom/core/collections';
import type Database from 'libsql';
import type { Sql } from './database';

/** Statements with up to so many parameters are the ones that recur. */
const FEW_VALUES = 8;
/** The binding is synchronous, so a large import lets the thread's other work run this often. */
const SLICE_MS = 50;

const toValue = (value: unknown): unknown =>
  value instanceof Float32Array ? Buffer.from(value.buffer, value.byteOffset, value.byteLength) : value;

/** Gives the `Sql` for each transaction on this connection. */
export function queriesOn(database: Database.Database): () => Sql {
  // Only the garbage collector frees a statement, and it does not know a statement's size.
  const statements = new Map<string, Database.Statement>();
  return () => {
    let sliceStart = performance.now();
    return {
      async query<Row>(text: string, values: unknown[] = []) {
        if (performance.now() - sliceStart > SLICE_MS) sliceStart = await setImmediate().then(() => performance.now());
        const prepare = (): Database.Statement => database.prepare(text.replaceAll('$', '?'));
        const statement = values.length > FEW_VALUES ? prepare() : getOrInsert(statements, text, prepare);
        const rows = statement.all(values.map(toValue)) as Record<string, unknown>[];
        for (const row of rows) if (row.embedding) row.embedding = new Float32Array(row.embedding as ArrayBuffer);
        return rows as Row[];
      },
    };
  };
}
