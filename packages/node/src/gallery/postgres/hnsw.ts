// The approximate index of the photos: pgvector's HNSW, over unit vectors in half precision. It has pgvector's own
// settings: more links a photo find about as much for the same number of comparisons, and take longer to build.
import { codeOf } from './errors';
import type { Transaction } from './transaction';

/** The most that HNSW takes in half precision. Longer embeddings are always searched exactly. */
export const MAX_INDEXED_DIMENSIONS = 4000;
/** The index is made long before searches need it, so that no enrolment waits for more than a small build. */
const INDEX_FROM = 500;
/** A build's memory for a photo, beside its numbers. */
const LINK_BYTES = 1000;
const MAX_BUILD_KB = 2 ** 21 - 1;

/** A query uses the index only if it has these same expressions. */
export function indexOf(dimensions: number): { vector: string; rows: string } {
  return {
    vector: `(l2_normalize(embedding)::halfvec(${dimensions}))`,
    // An emptied gallery may take embeddings of another length.
    rows: `vector_dims(embedding) = ${dimensions}`,
  };
}

const UNINDEXED = `select photos, dimensions from inferloom_gallery
  where photos >= ${INDEX_FROM} and dimensions <= ${MAX_INDEXED_DIMENSIONS}
  and to_regclass('inferloom_photos_nearest_' || dimensions) is null`;

/** Builds the index if it is due. It comes last in a write, since a build is many times faster than adding row by row. */
export async function ensureIndex(sql: Transaction): Promise<void> {
  const [gallery] = await sql.query<{ photos: number; dimensions: number }>(UNINDEXED);
  if (!gallery) return;
  const { photos, dimensions } = gallery;
  const { vector, rows } = indexOf(dimensions);
  // Once the graph outgrows its memory, the rest is added row by row.
  const kilobytes = Math.min(MAX_BUILD_KB, 8192 + Math.ceil((photos * (LINK_BYTES + 2 * dimensions)) / 1024));
  const create = `create index inferloom_photos_nearest_${dimensions} on inferloom_photos
    using hnsw (${vector} halfvec_ip_ops) where ${rows}`;
  await sql.liftTimeouts();
  await sql.query(
    `select set_config(name, greatest(setting::integer, $1)::text, true) from pg_settings where name = 'maintenance_work_mem'`,
    [kilobytes],
  );
  await sql.query(`savepoint build; ${create}`).catch(async (thrown) => {
    // A parallel build takes shared memory, of which a container has 64 MB by default.
    if (!codeOf(thrown).startsWith('53')) throw thrown;
    await sql.query(`rollback to build; set local max_parallel_maintenance_workers = 0; ${create}`);
  });
  await sql.query('analyze inferloom_people, inferloom_photos');
}
