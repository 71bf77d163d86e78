// The queries that SQLite and Postgres share. Every name and number is a parameter.
import { randomBytes } from 'node:crypto';
import { failure } from '@inferloom/core/errors';
import type { Header, Person, Photo } from '@inferloom/faces/gallery/contents';
import { readCalibration } from '@inferloom/faces/gallery/options';
import type { Change } from '@inferloom/faces/gallery/people';
import { checkVersion, type Sql } from './database';

/** The most rows in one statement. */
export const ROWS = 500;

export interface State {
  id: string;
  revision: number;
  /** How many there are in all. */
  photos: number;
  header: Header;
  /** The value of `Sql.epoch`. */
  epoch: string | null;
}

/** How many writes `id` has a word for. */
const REMEMBERED = 32;

/** False if another gallery, or a backup of this one, has taken the place of the one that was known. */
export function follows(state: State, known: State): boolean {
  const [words, knownWords] = [state.id.split(' '), known.id.split(' ')];
  if (words[0] !== knownWords[0]) return false;
  const isRemembered = state.revision - known.revision < REMEMBERED;
  return isRemembered ? words.includes(knownWords.at(-1) as string) : state.epoch === known.epoch;
}

export interface PersonRow {
  id: number;
  /** As `toColumn` gives it. A removed person has none. */
  name: string | null;
  thumbnail: string | null;
  revision: number;
}

/** With JSON's escapes, since a name may hold a NUL or half of a surrogate pair, which a database's text cannot. */
export const toColumn = (name: string): string => JSON.stringify(name).slice(1, -1);
export const fromColumn = (column: string): string => JSON.parse(`"${column}"`);

export function* batchesOf<T>(items: readonly T[]): Generator<T[]> {
  for (let first = 0; first < items.length; first += ROWS) yield items.slice(first, first + ROWS);
}

/** `$1, $2, $3`, or from a later one. */
export const marks = (count: number, skipped = 0): string =>
  Array.from({ length: count }, (_, index) => `$${skipped + index + 1}`).join(', ');

const tuples = (rows: unknown[][]): string =>
  rows.map(({ length }, index) => `(${marks(length, index * length)})`).join(', ');

interface StateRow extends Omit<State, 'header'> {
  version: number;
  space: string | null;
  dimensions: number | null;
  calibration: string | null;
}

export async function readState(sql: Sql): Promise<State> {
  const [row] = await sql.query<StateRow>(`select *, ${sql.epoch ?? 'null'} as epoch from inferloom_gallery`);
  if (!row) throw failure('invalid-gallery', 'The table inferloom_gallery is empty.', 'Restore it from a backup.');
  checkVersion(row.version);
  const calibration = row.calibration === null ? undefined : readCalibration(JSON.parse(row.calibration));
  const header = {
    space: row.space ? fromColumn(row.space) : undefined,
    dimensions: row.dimensions ?? undefined,
    calibration,
  };
  return { id: row.id, revision: row.revision, photos: row.photos, header, epoch: row.epoch };
}

/** The people of up to `ROWS` rows, by id, with their photos. Removed ones are left out. */
export async function peopleOf(sql: Sql, rows: PersonRow[]): Promise<Map<number, Person>> {
  const people = new Map<number, Person & { photos: Photo[] }>();
  for (const { id, name, thumbnail } of rows)
    if (name !== null) people.set(id, { name: fromColumn(name), ...(thumbnail && { thumbnail }), photos: [] });
  if (people.size === 0) return people;
  const text = `select person, embedding from inferloom_photos where person in (${marks(people.size)}) order by id`;
  for (const { person, embedding } of await sql.query<Photo & { person: number }>(text, [...people.keys()]))
    people.get(person)?.photos.push({ embedding });
  return people;
}

/** Stores a change to the people `before`, who include all that it touches. Gives the new state, and each one's id. */
export async function writeChange(
  sql: Sql,
  state: State,
  before: ReadonlyMap<string, Person>,
  { header, people }: Change,
): Promise<{ state: State; ids: Map<string, number> }> {
  const revision = state.revision + 1;
  const ids = new Map<string, number>();
  let photos = state.photos;
  for (const batch of batchesOf([...people])) {
    const rows = batch.map(([name, person]) => [toColumn(name), person?.thumbnail ?? null, revision]);
    const upsert = `insert into inferloom_people (name, thumbnail, revision) values ${tuples(rows)}
      on conflict (name) do update set thumbnail = excluded.thumbnail, revision = excluded.revision returning id, name`;
    for (const { id, name } of await sql.query<{ id: number; name: string }>(upsert, rows.flat()))
      ids.set(fromColumn(name), id);

    const [cleared, removed, added]: [unknown[], unknown[], unknown[][]] = [[], [], []];
    for (const [name, person] of batch) {
      const [id, held, wanted] = [ids.get(name), before.get(name)?.photos ?? [], person?.photos ?? []];
      const onlyAdds = held.every((photo, index) => photo === wanted[index]);
      if (!onlyAdds) cleared.push(id);
      if (!person) removed.push(id);
      for (const { embedding } of wanted.slice(onlyAdds ? held.length : 0)) added.push([id, embedding]);
      photos += wanted.length - held.length;
    }
    if (cleared.length > 0)
      await sql.query(`delete from inferloom_photos where person in (${marks(cleared.length)})`, cleared);
    if (removed.length > 0)
      await sql.query(`update inferloom_people set name = null where id in (${marks(removed.length)})`, removed);
    for (const part of batchesOf(added))
      await sql.query(`insert into inferloom_photos (person, embedding) values ${tuples(part)}`, part.flat());
  }
  const { space = null, dimensions = null, calibration } = header;
  const [first, ...words] = state.id.split(' ');
  const id = [first, ...words.slice(1 - REMEMBERED), randomBytes(6).toString('hex')].join(' ');
  await sql.query(
    'update inferloom_gallery set revision = $1, photos = $2, space = $3, dimensions = $4, calibration = $5, id = $6',
    [revision, photos, space && toColumn(space), dimensions, calibration ? JSON.stringify(calibration) : null, id],
  );
  return { state: { ...state, id, revision, photos, header }, ids };
}
