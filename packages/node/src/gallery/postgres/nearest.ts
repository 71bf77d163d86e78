// Finds the people who are nearest to a face.
import type { Person } from '@inferloom/faces/gallery/contents';
import { toUnit } from '@inferloom/search/embedding';
import type { Sql } from '../sql/database';
import { fromColumn } from '../sql/tables';
import { indexOf, MAX_INDEXED_DIMENSIONS } from './hnsw';

/** Up to this many photos, comparing them all is about as fast as the index. */
const EXACT_UP_TO = 10_000;
/** Postgres rounds, so it gives a few more people than are asked for, and the caller orders them. */
const SPARE = 2;

/** The index then gives rows in batches for as long as they are asked for, also past any number of deleted ones. */
export const SEARCH_SETTINGS = `set local hnsw.iterative_scan = relaxed_order; set local hnsw.ef_search = 48;
  set local hnsw.max_scan_tuples = 1000000; set local hnsw.scan_mem_multiplier = 16`;

/** How many rows to take from the index before giving up on a match. `npm run bench -- people` shows what it finds. */
const effortFor = (photos: number): number => Math.min(20_000, Math.ceil(photos ** 0.7 / 5.5));

const DISTANCE = '(l2_normalize(embedding) <#> $1::vector)';

/** The index may have found only a farther photo of a person, so all of theirs are compared. */
const peopleAmong = (photos: string): string => `
  select name, embedding
  from (select person from (${photos}) as found group by person order by min(distance) limit $2) as nearest
  join inferloom_people on id = person,
  lateral (select embedding from inferloom_photos where person = nearest.person order by ${DISTANCE} limit 1) as photo`;

const EXACT = peopleAmong(`select person, ${DISTANCE} as distance from inferloom_photos`);

/** `seen` is computed only as far as it is read: to just past the first certain match, or to its end if there is none. */
function approximate(dimensions: number): string {
  const { vector, rows } = indexOf(dimensions);
  return `with seen as materialized (
      select *, row_number() over () as place from (
        select person, ${DISTANCE} as distance from inferloom_photos where ${rows}
        order by ${vector} <#> $1::vector::halfvec limit $3
      ) as scanned
    ) ${peopleAmong('select * from seen limit (select place + 8 from seen where -distance >= $4 limit 1)')}`;
}

export interface NearestOptions {
  /** How many people. */
  count: number;
  /** How many photos the gallery has. */
  photos: number;
  /** A similarity that strangers hardly reach, so that a photo which has it ends the search. */
  certain?: number;
  /** Takes no more rows than this from the index, even if a match is then missed more often. */
  maxEffort?: number;
}

/** At least `count` people, if there are so many, each with just their nearest photo. */
export async function nearestPeople(sql: Sql, embedding: Float32Array, options: NearestOptions): Promise<Person[]> {
  const { count, photos, certain = null, maxEffort = Infinity } = options;
  const values = [toUnit(embedding), count + SPARE];
  const find = async (text: string, ...more: unknown[]): Promise<Person[]> => {
    const rows = await sql.query<{ name: string; embedding: Float32Array }>(text, [...values, ...more]);
    return rows.map(({ name, embedding }) => ({ name: fromColumn(name), photos: [{ embedding }] }));
  };
  if (photos > EXACT_UP_TO && embedding.length <= MAX_INDEXED_DIMENSIONS) {
    const first = Math.min(effortFor(photos), maxEffort) + 4 * count;
    // The nearest photos may be of fewer people than are asked for.
    for (let effort = first; effort < Math.min(photos / 2, 50_000); effort *= 8) {
      const found = await find(approximate(embedding.length), effort, certain);
      if (found.length >= count) return found;
    }
  }
  return find(EXACT);
}
