import * as edits from '@inferloom/faces/gallery/edits';
import { mapFaces } from '@inferloom/faces/gallery/embedding';
import { headerOf, jsonChunks, personToData, readImport } from '@inferloom/faces/gallery/format';
import { namedOnce } from '@inferloom/faces/gallery/match';
import type { Operation } from '@inferloom/faces/gallery/operation';
import { readThresholdOptions } from '@inferloom/faces/gallery/options';
import type { People } from '@inferloom/faces/gallery/people';
import * as queries from '@inferloom/faces/gallery/queries';
import type { RemoteGallery } from '@inferloom/faces/gallery/remote';
import { galleryClosed, StoreQueue } from '@inferloom/faces/gallery/store';
import type { ThresholdOptions } from '@inferloom/faces/gallery/thresholds';
import { readState, writeChange } from '../sql/tables';
import { PostgresDatabase } from './database';
import { loadFor } from './load';
import { everyone, listPeople } from './pages';
import { PhotoCache } from './photo-cache';

/** An import of more people than this may work for long between two statements. */
const LARGE_IMPORT = 10_000;

/** A gallery that holds no people in memory. Each call loads whom it needs, and runs the rules that all galleries share. */
export async function connectPostgres(url: unknown, given: ThresholdOptions): Promise<RemoteGallery> {
  const options = readThresholdOptions(given);
  const database = await PostgresDatabase.open(url);
  const cache = new PhotoCache(database);
  const queue = new StoreQueue((draft, operations) =>
    database.write(async (sql) => {
      if (operations.some(({ names }) => names.length > LARGE_IMPORT)) await sql.liftTimeouts();
      const { state, people } = await loadFor(sql, operations, options, cache);
      const change = draft(people);
      if (change) await writeChange(sql, state, people.people, change);
    }),
  );
  let closed: Promise<void> | undefined;

  function ifOpen<T>(part: T): T {
    if (closed) throw galleryClosed();
    return part;
  }

  const load = async (operations: Operation<unknown>[]): Promise<People> =>
    (await ifOpen(database).read((sql) => loadFor(sql, operations, options, cache))).people;
  const ask = async <T>(query: Operation<T>): Promise<T> => query.run(await load([query]));
  const write = <T>(edit: Operation<T>): Promise<T> => ifOpen(queue).write(edit);

  return {
    identify: async (face) => ask(queries.identify(face)),
    async identifyAll(faces) {
      const people = await load(mapFaces(faces, queries.identify));
      return namedOnce(mapFaces(faces, (face) => queries.matchIn(people, face)));
    },
    verify: async (name, face) => ask(queries.verify(name, face)),
    search: async (face, search) => ask(queries.search(face, search)),
    photos: async (name) => ask(queries.photos(name)),
    async people(page) {
      const { after, limit } = queries.readPage(page);
      return ifOpen(database).read((sql) => listPeople(sql, after, limit));
    },
    enrol: async (name, faces, enrol) => write(edits.enrol(name, faces, enrol)),
    rename: async (from, to) => write(edits.rename(from, to)),
    merge: async (from, into) => write(edits.merge(from, into)),
    split: async (name, photos, to) => write(edits.split(name, photos, to)),
    removePhoto: async (name, photo) => write(edits.removePhoto(name, photo)),
    remove: async (name) => write(edits.remove(name)),
    setCalibration: async (calibration) => write(edits.setCalibration(calibration)),
    async export(names) {
      if (Array.isArray(names)) return ask(queries.exportOf(names));
      return ifOpen(database).read(async (sql) => {
        const { header } = await readState(sql);
        const people = [];
        for await (const person of everyone(sql)) people.push(personToData(person));
        return { ...headerOf(header), people };
      });
    },
    async *exportJson() {
      yield* ifOpen(database).stream(async function* (sql) {
        yield* jsonChunks((await readState(sql)).header, everyone(sql));
      });
    },
    async import(data) {
      const reading = readImport(data);
      return write(edits.importAll(reading instanceof Promise ? await reading : reading));
    },
    close() {
      closed ??= queue.enqueue(() => {
        cache.close();
        return database.close();
      });
      return closed;
    },
  };
}
