// Face embeddings are spread so evenly that pgvector's approximate indexes miss matches, or save little time. So each
// connected gallery scans a rounded copy of them instead, and Postgres compares the few people that this leaves.
import { toUnit } from '@inferloom/search/embedding';
import { Shortlist } from '@inferloom/search/shortlist';
import { usableMemory } from '../../memory';
import type { Sql } from '../sql/database';
import { follows, readState, type State } from '../sql/tables';
import type { PostgresDatabase } from './database';
import { fromBinary } from './values';

export const POLL_MS = 200;
/** Postgres compares fewer photos than this as fast by itself. */
const CACHED_FROM = 2000;
/** People that are read at a time. */
const PAGE = 2000;
/** Of the memory. A server's models may take half. */
const SHARE = 1 / 4;

const CHANGED = `select id, revision from inferloom_people where (revision, id) > ($1, $2) order by revision, id limit ${PAGE}`;
const PHOTOS = 'select person, vector_send(embedding) as bytes from inferloom_photos where person = any($1)';

type ChangedRow = { id: number; revision: number };

/** The ids of all who may be among the `count` nearest, or `undefined` if the cache cannot tell. */
export type Candidates = (embedding: Float32Array, count: number) => number[] | undefined;

/** It fills in the background from the first search on. However stale it is, it changes no answer. */
export class PhotoCache {
  readonly #database: PostgresDatabase;
  #shortlist: Shortlist | undefined;
  /** What the shortlist holds. There is none while it is being filled. */
  #state: State | undefined;
  /** Whom the last update changed, for a transaction that began before it. */
  #last = { since: 0, ids: [] as number[] };
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(database: PostgresDatabase) {
    this.#database = database;
  }

  /**
   * For a transaction that sees this state. People who differ between it and the cache are always candidates, and the
   * skipped rule nobody out.
   */
  async candidatesIn(sql: Sql, state: State, skipped: number[]): Promise<Candidates> {
    if (state.photos >= CACHED_FROM && !this.#timer) this.#poll(0);
    const since = this.#state?.revision ?? Infinity;
    const changed = since < state.revision ? await sql.query<ChangedRow>(CHANGED, [since + 1, 0]) : [];
    return (embedding, count) => {
      const held = this.#state;
      if (!held || held.revision < since || changed.length === PAGE) return undefined;
      const isAhead = held.revision > state.revision;
      const isRelated = isAhead ? follows(held, state) && this.#last.since <= state.revision : follows(state, held);
      if (!isRelated || this.#shortlist?.dimensions !== embedding.length) return undefined;
      const differing = new Set([...changed.map(({ id }) => id), ...(isAhead ? this.#last.ids : [])]);
      return [
        ...differing,
        ...this.#shortlist.candidates(toUnit(embedding), count, new Set([...differing, ...skipped])),
      ];
    };
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#shortlist = this.#state = undefined;
  }

  #poll(ms: number): void {
    if (this.#isClosed) return;
    // An outage is reported by the searches, which meet it too.
    const update = (): Promise<void> => this.#database.read((sql) => this.#update(sql)).catch(() => {});
    this.#timer = setTimeout(() => update().then(() => this.#poll(POLL_MS)), ms).unref();
  }

  async #update(sql: Sql): Promise<void> {
    const [state, held] = [await readState(sql), this.#state];
    if (state.id === held?.id) return;
    const { dimensions = 1 } = state.header;
    const kept = held && follows(state, held) && this.#shortlist?.dimensions === dimensions && this.#shortlist;
    const [shortlist, since] = kept ? [kept, held.revision] : [new Shortlist(dimensions), 0];
    const fits = state.photos <= shortlist.capacity && state.photos * dimensions <= SHARE * usableMemory();
    if (!kept || !fits) this.#shortlist = this.#state = undefined;
    if (!fits) return;
    for (let [after, pages] = [[since + 1, 0], 1]; !this.#isClosed; pages++) {
      const page = await sql.query<ChangedRow>(CHANGED, after);
      const ids = page.map(({ id }) => id);
      const photos = await sql.query<{ person: number; bytes: Buffer }>(PHOTOS, [ids]);
      this.#state = undefined;
      if (kept) shortlist.remove(new Set(ids));
      for (const { person, bytes } of photos) shortlist.add(person, toUnit(fromBinary(bytes)));
      const last = page[PAGE - 1];
      if (last) after = [last.revision, last.id];
      else {
        this.#last = { since: kept && pages === 1 ? since : state.revision, ids };
        // The counts differ if the tables were edited by hand.
        if (shortlist.size === state.photos) [this.#shortlist, this.#state] = [shortlist, state];
        return;
      }
    }
  }
}
