// Loads the part of a gallery that some operations need.
import { IndexedPeople } from '@inferloom/faces/gallery/indexed-people';
import { withoutInvisible } from '@inferloom/faces/gallery/names';
import type { Operation } from '@inferloom/faces/gallery/operation';
import { People } from '@inferloom/faces/gallery/people';
import type { ThresholdOptions } from '@inferloom/faces/gallery/thresholds';
import type { Sql } from '../sql/database';
import { batchesOf, marks, type PersonRow, peopleOf, readState, type State, toColumn } from '../sql/tables';
import { nearestPeople } from './nearest';
import type { PhotoCache } from './photo-cache';

/** Each probe is compared with everyone who is loaded. For more than this, that repays an index in memory. */
const MANY_PROBES = 32;

/** Gives their ids. */
async function loadNamed(sql: Sql, people: People, names: string[]): Promise<number[]> {
  const ids = [];
  for (const batch of batchesOf([...new Set([...names, ...names.map(withoutInvisible)])])) {
    const text = `select * from inferloom_people where name in (${marks(batch.length)})`;
    const rows = await sql.query<PersonRow>(text, batch.map(toColumn));
    for (const person of (await peopleOf(sql, rows)).values()) people.set(person.name, person);
    ids.push(...rows.map(({ id }) => id));
  }
  return ids;
}

/**
 * Those who are named are loaded whole. An earlier edit of the same write may remove them, so the nearest are sought
 * among the others, of whom there are only the nearest photos.
 */
export async function loadFor(
  sql: Sql,
  operations: readonly Operation<unknown>[],
  options: ThresholdOptions,
  cache: PhotoCache,
): Promise<{ state: State; people: People }> {
  const state = await readState(sql);
  const { header, photos } = state;
  const probes = operations.flatMap(({ probes }) => probes?.embeddings.map((each) => ({ ...probes, each })) ?? []);
  const people = new (probes.length > MANY_PROBES ? IndexedPeople : People)(options);
  people.header = header;
  if (photos === 0) return { state, people };
  const names = operations.flatMap((operation) => operation.names);
  const skipped = await loadNamed(sql, people, names);
  const candidates = probes.length > 0 ? await cache.candidatesIn(sql, state, skipped) : undefined;
  for (const { space, each, count } of probes) {
    // The operation itself refuses these.
    if (space !== header.space || each.length !== header.dimensions) continue;
    const among = candidates?.(each, count);
    for (const { name, photos: found } of await nearestPeople(sql, each, { count, photos, skipped, among }))
      people.set(name, { name, photos: [...(people.people.get(name)?.photos ?? []), ...found] });
  }
  people.size = photos;
  return { state, people };
}
