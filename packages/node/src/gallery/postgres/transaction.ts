import type { Pool, PoolClient, QueryConfig } from 'pg';
import type { Sql } from '../sql/database';
import { explain } from './errors';
import { toParameter, withEmbedding } from './values';

/** Postgres is given this long to report its own timeout, before the connection counts as dead. */
const GRACE_MS = 2000;
const BEGIN_MS = 10_000;

export interface TransactionKind {
  /** The statements that start it. Settings are `local`, so that they hold behind a pooler such as PgBouncer. */
  begin: string;
  /** For each statement. */
  timeoutMs: number;
  isWrite?: boolean;
}

/** One connection, from `begin` until `commit` or `abort`. */
export class Transaction implements Sql {
  /** Restoring a dump gives the table a new file. Any other restore, and a failover, means another server process. */
  readonly epoch = "concat(pg_relation_filenode(tableoid), ' ', extract(epoch from pg_postmaster_start_time()))";
  readonly #client: PoolClient;
  readonly #label: string;
  #isReleased = false;
  #lost: Error | undefined;
  #waitMs = BEGIN_MS;
  #isWrite = false;

  /** A connection that breaks between statements says so by an event, which would otherwise end the process. */
  readonly #onError = (error: Error): void => {
    this.#lost ??= error;
    this.#release(true);
  };

  private constructor(client: PoolClient, label: string) {
    this.#client = client.on('error', this.#onError);
    this.#label = label;
  }

  static async begin(pool: Pool, label: string, kind: TransactionKind): Promise<Transaction> {
    let transaction: Transaction;
    try {
      transaction = new Transaction(await pool.connect(), label);
    } catch (thrown) {
      throw explain(thrown, label);
    }
    try {
      await transaction.query(`${kind.begin}; set local statement_timeout = ${kind.timeoutMs}`);
    } catch (thrown) {
      transaction.drop();
      throw thrown;
    }
    transaction.#waitMs = kind.timeoutMs + GRACE_MS;
    transaction.#isWrite = kind.isWrite === true;
    return transaction;
  }

  async query<Row>(text: string, values?: unknown[]): Promise<Row[]> {
    try {
      if (this.#isReleased) throw this.#lost ?? new Error('Connection terminated');
      const config = { text, values: values?.map(toParameter), query_timeout: this.#waitMs };
      // Several statements give a list of results, and are only used for settings.
      const { rows = [] } = await this.#client.query(config as QueryConfig);
      return rows.map(withEmbedding) as Row[];
    } catch (thrown) {
      const error = explain(thrown, this.#label, this.#isWrite && text === 'commit');
      if (error.code === 'server-unavailable') this.drop();
      throw error;
    }
  }

  /** For the rest of a transaction whose work grows with the gallery. */
  async liftTimeouts(): Promise<void> {
    await this.query('set local statement_timeout = 0; set local idle_in_transaction_session_timeout = 0');
    this.#waitMs = 0;
  }

  async commit(): Promise<void> {
    await this.query('commit');
    this.#release(false);
  }

  /** Does nothing after a commit, and never fails. */
  async abort(): Promise<void> {
    if (this.#isReleased) return;
    await this.query('rollback').catch(() => this.drop());
    this.#release(false);
  }

  /** Closes the connection, which makes Postgres roll back. */
  drop(): void {
    this.#release(true);
  }

  #release(isBroken: boolean): void {
    if (this.#isReleased) return;
    this.#isReleased = true;
    this.#client.release(isBroken);
    this.#client.off('error', this.#onError);
  }
}
