import { locate } from '@inferloom/core/errors';
import pg from 'pg';
import type { SqlDatabase } from '../sql/database';
import { setUp } from './schema';
import { Transaction, type TransactionKind } from './transaction';
import { readUrl } from './url';
import { TYPES } from './values';

const POOL = {
  max: 10,
  connectionTimeoutMillis: 5000,
  idleTimeoutMillis: 60_000,
  allowExitOnIdle: true,
  keepAlive: true,
  keepAliveInitialDelayMillis: 10_000,
  fallback_application_name: 'inferloom',
  types: TYPES,
};

/**
 * A query that has an index uses it, whatever the planner's statistics say. The timeout frees what a client holds when it
 * hangs, or its machine is cut off.
 */
const SETTINGS = `set local enable_seqscan = off; set local jit = off;
  set local idle_in_transaction_session_timeout = 60000`;

const READ: TransactionKind = {
  begin: `begin isolation level repeatable read read only; ${SETTINGS}`,
  timeoutMs: 10_000,
};
/** After waiting for a lock, it sees what the holder wrote. */
const WRITE: TransactionKind = {
  begin: `begin isolation level read committed; ${SETTINGS}; set local lock_timeout = 20000`,
  timeoutMs: 60_000,
  isWrite: true,
};

/** A pool of connections to a gallery's database. It connects again by itself, and keeps no process alive. */
export class PostgresDatabase implements SqlDatabase {
  readonly #pool: pg.Pool;
  readonly #label: string;
  readonly #streams = new Set<Transaction>();
  readonly #running = new Set<Promise<unknown>>();

  private constructor(url: unknown) {
    const { connectionString, label } = readUrl(url);
    // The pool drops an idle connection that breaks, and there is nobody to tell.
    this.#pool = new pg.Pool({ ...POOL, connectionString }).on('error', () => {});
    this.#label = label;
  }

  static async open(url: unknown): Promise<PostgresDatabase> {
    const database = new PostgresDatabase(url);
    try {
      await database.#run({ ...WRITE, isWrite: false }, setUp);
      return database;
    } catch (thrown) {
      await database.close();
      throw locate(thrown, { file: database.#label }, 'invalid-gallery', 'Restore the tables from a backup.');
    }
  }

  read<T>(work: (sql: Transaction) => Promise<T>): Promise<T> {
    return this.#run(READ, work);
  }

  write<T>(work: (sql: Transaction) => Promise<T>): Promise<T> {
    return this.#run(WRITE, async (sql) => {
      await sql.query('select from inferloom_gallery for update');
      return work(sql);
    });
  }

  /** Reads one snapshot, for as long as the caller iterates. */
  async *stream<T>(work: (sql: Transaction) => AsyncIterable<T>): AsyncGenerator<T> {
    const sql = await Transaction.begin(this.#pool, this.#label, READ);
    this.#streams.add(sql);
    try {
      yield* work(sql);
    } finally {
      this.#streams.delete(sql);
      await sql.abort();
    }
  }

  /** Waits for reads and writes, but not for a stream, which its reader may have left. */
  async close(): Promise<void> {
    // An ending pool would never answer those who wait for a connection.
    await Promise.allSettled(this.#running);
    for (const sql of this.#streams) sql.drop();
    await this.#pool.end();
  }

  #run<T>(kind: TransactionKind, work: (sql: Transaction) => Promise<T>): Promise<T> {
    const running = Transaction.begin(this.#pool, this.#label, kind).then(async (sql) => {
      try {
        const result = await work(sql);
        await sql.commit();
        return result;
      } finally {
        await sql.abort();
      }
    });
    this.#running.add(running);
    return running.finally(() => this.#running.delete(running));
  }
}
