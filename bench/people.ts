// One enrolment in a small and a large gallery, and identify in Postgres beside pgvector's exact search.
// Flags: --only enrol|identify, --photos N, --probes N, --folder PATH, and --quick for a form of under a minute.
// It needs the evaluation data and Postgres: see docs/testing.md. Its galleries are built once, and kept in the folder.
import { copyFileSync, existsSync, renameSync, rmSync } from 'node:fs';
import { cpus } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { connectGallery, openGallery } from 'inferloom/gallery';
import { lacking, ROOT } from '../test/support/paths';
import { sql, startPostgres } from '../test/support/postgres';
import { madeUpPeople, spreadTable } from './people-faces';
import { raceExactSearch, timed } from './people-search';
import { printTable } from './table';

const { values: flags } = parseArgs({
  options: {
    only: { type: 'string' },
    photos: { type: 'string' },
    probes: { type: 'string' },
    folder: { type: 'string', default: join(ROOT, '.cache/bench/people') },
    quick: { type: 'boolean', default: false },
  },
});
const why = lacking('data', 'postgres');
if (why) throw new Error(`This benchmark ${why}`);

const SIZES = [1000, flags.quick ? 20_000 : 100_000];
const ENROLMENTS = 101;
/** The number of the first person who is in no gallery. */
const STRANGER = 1e9;

const folder = resolve(flags.folder);
const made = await madeUpPeople(folder);
// The settings of deploy/compose.yaml.
const postgres = await startPostgres({ folder: join(folder, 'postgres'), settings: { shared_buffers: '2GB' } });
const administer = (text: string, values?: unknown[]) => sql(postgres.urlOf('postgres'), text, values);
const faceOf = (number: number, photo: number) => ({ space: 'sface', embedding: made.person(number).photo(photo) });

/** Imports so many photos, unless an earlier run did. */
async function fill(gallery, photos: number): Promise<void> {
  if ((await gallery.people({ limit: 1 })).length === 0) {
    const people = [];
    for (let left = photos; left > 0; left -= people.at(-1).photos.length) {
      const { count, photo } = made.person(people.length);
      const own = Array.from({ length: Math.min(count, left) }, (_, index) => ({ embedding: photo(index) }));
      people.push({ name: String(people.length), photos: own });
    }
    const data = { format: 'inferloom-gallery', version: 1, space: 'sface', dimensions: 128, people };
    const { ms } = await timed(() => gallery.import(data));
    console.log(`Imported ${photos.toLocaleString('en')} photos in ${(ms / 1000).toFixed(1)} s.`);
  }
  await gallery.close();
}

async function keptDatabase(photos: number): Promise<string> {
  const name = `people_${photos}`;
  const [found] = await administer('select from pg_database where datname = $1', [name]);
  await fill(await connectGallery(found ? postgres.urlOf(name) : await postgres.createDatabase(name)), photos);
  // Or else the first scans would pay for marking the new rows as committed.
  await sql(postgres.urlOf(name), 'vacuum');
  return name;
}

/** Each opens a copy of its kept gallery. */
const STORES = {
  async SQLite(photos: number) {
    const [kept, copy] = [join(folder, `${photos}.db`), join(folder, `${photos}-copy.db`)];
    rmSync(copy, { force: true });
    if (!existsSync(kept)) {
      await fill(await openGallery(copy), photos);
      renameSync(copy, kept);
    }
    copyFileSync(kept, copy);
    return openGallery(copy);
  },
  async Postgres(photos: number) {
    const kept = await keptDatabase(photos);
    await administer(`drop database if exists ${kept}_copy`);
    await administer(`create database ${kept}_copy template ${kept}`);
    return connectGallery(postgres.urlOf(`${kept}_copy`));
  },
};

/** The median milliseconds at each size. The sizes take turns, so that both meet the same noise. */
async function timeEnrolments(open): Promise<number[]> {
  const entries = [];
  for (const photos of SIZES) entries.push({ gallery: await open(photos), times: [] });
  for (let number = STRANGER; number < STRANGER + ENROLMENTS; number++) {
    const face = faceOf(number, 0);
    for (const { gallery, times } of entries) {
      // One stranger in a hundred is taken for someone, and is not timed.
      await timed(() => gallery.enrol(String(number), face)).then(
        ({ ms }) => times.push(ms),
        (error) => error.code === 'face-taken' || Promise.reject(error),
      );
    }
  }
  for (const { gallery } of entries) await gallery.close();
  return entries.map(({ times }) => times.sort((a, b) => a - b)[times.length >> 1]);
}

try {
  const [{ server_version }] = await administer('show server_version');
  console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}, Postgres ${server_version}.`);
  printTable(...spreadTable(made));
  if (flags.only !== 'identify') {
    const rows = [];
    for (const [store, open] of Object.entries(STORES)) {
      const [small, large] = await timeEnrolments(open);
      rows.push([store, ...[small, large, large / small].map((value) => value.toFixed(2))]);
    }
    printTable(['One enrolment', ...SIZES.map((size) => `ms at ${size.toLocaleString('en')} photos`), 'Ratio'], rows);
  }
  if (flags.only !== 'enrol') {
    const photos = Number(flags.photos ?? (flags.quick ? SIZES[1] : 1_000_000));
    const url = postgres.urlOf(await keptDatabase(photos));
    const [{ people }] = await sql(url, 'select count(*)::integer as people from inferloom_people');
    const probes = (choose) =>
      Array.from({ length: Number(flags.probes ?? (flags.quick ? 200 : 1000)) }, (_, index) => choose(index));
    const kinds = {
      // Nobody has so many photos, so this one is not enrolled.
      'Another photo of an enrolled person': probes((index) => faceOf((index * 7919) % people, 1000 + index)),
      'A stranger': probes((index) => faceOf(STRANGER + index, 0)),
    };
    printTable(...(await raceExactSearch(url, photos, kinds)));
  }
} finally {
  await postgres.close();
}
