import type { People } from './people';

/**
 * A query or an edit, with its arguments checked. It says whom it reads, so that a database can load those people alone
 * and run the same rules on them as a gallery in memory does.
 */
export interface Operation<Result> {
  /** Each is needed as given, and also `withoutInvisible`. */
  names: string[];
  /** The `count` nearest people to each of these are needed too. For a query, their nearest photos are enough. */
  probes?: { space: string; embeddings: Float32Array[]; count: number };
  /** An edit that throws does so before it changes anything. */
  run(people: People): Result;
}
