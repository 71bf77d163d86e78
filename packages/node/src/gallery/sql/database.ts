// What SQLite and Postgres each provide. Their schemas have these tables and columns, at least:
//   inferloom_gallery (version, id, revision, photos, space, dimensions, calibration): one row. Each write raises
//     `revision`. `id` is text: a random word for the gallery, and one for each of its last writes.
//   inferloom_people (id, name unique, thumbnail, revision), with an index on (revision, id). A removed person leaves a
//     row with no name and no thumbnail, from which readers learn of the removal.
//   inferloom_photos (id, person, embedding), with an index on `person`.
import { failure } from '@inferloom/core/errors';

export const SCHEMA_VERSION = 1;

/** One transaction. */
export interface Sql {
  /** An expression on inferloom_gallery whose value changes whenever a backup or a standby may have taken over. */
  readonly epoch?: string;
  /** Parameters are `$1`, `$2` and so on. An embedding goes in and comes out as a `Float32Array`. */
  query<Row>(text: string, values?: unknown[]): Promise<Row[]>;
}

export interface SqlDatabase {
  /** Runs `work` on one snapshot, unless there is no gallery yet. It may be run again. */
  read<T>(work: (sql: Sql) => Promise<T>): Promise<T | undefined>;
  /** Runs `work` while other writers are kept out, and commits durably. It may be run again. */
  write<T>(work: (sql: Sql) => Promise<T>): Promise<T>;
  close(): void | Promise<void>;
}

export function checkVersion(version: number): void {
  if (version === SCHEMA_VERSION) return;
  const reason = `The database's schema has version ${version}, and this inferloom reads version ${SCHEMA_VERSION}.`;
  throw failure('invalid-gallery', reason, 'Update inferloom.');
}
