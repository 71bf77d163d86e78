// Finds the people who are nearest to a face, by pgvector's exact comparison.
import type { Person } from '@inferloom/faces/gallery/contents';
import { toUnit } from '@inferloom/search/embedding';
import type { Sql } from '../sql/database';
import { fromColumn } from '../sql/tables';

/** Postgres rounds, so it gives a few more people than are asked for, and the caller orders them. */
const SPARE = 2;

const queryOf = (filter: string): string => `
  select distinct on (person) name, embedding from (
    select person, embedding, l2_normalize(embedding) <#> $1::vector as distance from inferloom_photos
    where person <> all($3) ${filter} order by distance, person limit $2
  ) as nearest join inferloom_people on id = person order by person, distance`;

export interface NearestOptions {
  /** How many people. */
  count: number;
  /** How many photos the gallery has. */
  photos: number;
  /** The ids of people to leave out. */
  skipped: number[];
  /** The ids of the only people who may be nearest, if that is known. */
  among?: number[];
}

/** At least `count` people, if there are so many, each with just their nearest photo. */
export async function nearestPeople(sql: Sql, embedding: Float32Array, options: NearestOptions): Promise<Person[]> {
  const { count, photos, skipped, among } = options;
  const text = queryOf(among ? 'and person = any($4)' : '');
  // The nearest photos may be of fewer people than are asked for.
  for (let limit = count + SPARE; ; limit *= 8) {
    const values = [toUnit(embedding), limit, skipped, ...(among ? [among] : [])];
    const rows = await sql.query<{ name: string; embedding: Float32Array }>(text, values);
    if (rows.length >= count || limit >= photos)
      return rows.map(({ name, embedding }) => ({ name: fromColumn(name), photos: [{ embedding }] }));
  }
}
