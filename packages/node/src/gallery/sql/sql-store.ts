import { failure } from '@inferloom/core/errors';
import type { Photo } from '@inferloom/faces/gallery/contents';
import type { Change, People } from '@inferloom/faces/gallery/people';
import type { GalleryStore } from '@inferloom/faces/gallery/store';
import { dot } from '@inferloom/search/similarity';
import type { Sql, SqlDatabase } from './database';
import { follows, type PersonRow, peopleOf, ROWS, readState, type State, writeChange } from './tables';

const CHANGED = `select id, name, thumbnail, revision from inferloom_people
  where (revision, id) > ($1, $2) order by revision, id limit ${ROWS}`;

/** A database has no checksums, and one bad embedding would give wrong names or be left out of a copy. */
function checkEmbeddings(people: Change['people'], dimensions: number | undefined): void {
  const isSound = ({ embedding }: Photo): boolean => {
    const squares = embedding.length === dimensions ? dot(embedding, embedding) : 0;
    return squares > 0 && squares < Infinity;
  };
  for (const [name, person] of people) {
    if (!person || person.photos.every(isSound)) continue;
    const reason = `The gallery is damaged at a person (${JSON.stringify(name)}): an embedding is not valid.`;
    throw failure('invalid-gallery', reason, 'Restore it from a backup.');
  }
}

/** Holds a database's people in memory. A write touches only the rows that it changes, and so does the next read. */
export function openSqlStore(database: SqlDatabase, people: People): GalleryStore {
  let known: State | undefined;
  /** By id, since a removed person's row has no name. */
  const names = new Map<number, string>();

  async function changeSince(sql: Sql, revision: number): Promise<{ people: Change['people']; rows: typeof names }> {
    const [changed, rows]: [Change['people'], typeof names] = [new Map(), new Map()];
    for (let after = [revision + 1, 0]; ; ) {
      const page = await sql.query<PersonRow>(CHANGED, after);
      const found = await peopleOf(sql, page);
      for (const { id, revision } of page) {
        const [person, oldName] = [found.get(id), names.get(id)];
        // Someone else may have that name by now.
        if (oldName !== undefined && !changed.has(oldName)) changed.set(oldName, undefined);
        if (person) changed.set(person.name, person);
        rows.set(id, person?.name ?? '');
        after = [revision, id];
      }
      if (page.length < ROWS) return { people: changed, rows };
    }
  }

  async function catchUp(sql: Sql): Promise<State> {
    const state = await readState(sql);
    const since = known && follows(state, known) ? known.revision : 0;
    if (known?.id !== state.id) {
      const { people: changed, rows } = await changeSince(sql, since);
      checkEmbeddings(changed, state.header.dimensions);
      if (since === 0) {
        for (const name of people.people.keys()) if (!changed.has(name)) changed.set(name, undefined);
        names.clear();
      }
      for (const [id, name] of rows) remember(id, name);
      people.apply({ header: state.header, people: changed });
    }
    known = state;
    if (since === 0 || people.size === state.photos) return state;
    // A backup was restored, and has had more writes since than `follows` can check.
    known = undefined;
    return catchUp(sql);
  }

  function remember(id: number, name: string | undefined): void {
    if (name) names.set(id, name);
    else names.delete(id);
  }

  return {
    read: async () => void (await database.read(catchUp)),
    async update(draft) {
      const written = await database.write(async (sql) => {
        const state = await catchUp(sql);
        const change = draft();
        return change && { change, ...(await writeChange(sql, state, people.people, change)) };
      });
      if (!written) return;
      for (const [name, id] of written.ids) remember(id, written.change.people.get(name)?.name);
      people.apply(written.change);
      known = written.state;
    },
    close: () => database.close(),
  };
}
