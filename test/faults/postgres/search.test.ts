// Searches through the cache of rounded photos, against a plain comparison with every photo.
import { connectGallery, openGallery } from '@inferloom/node/gallery/index';
import { PostgresDatabase } from '@inferloom/node/gallery/postgres/database';
import { PhotoCache } from '@inferloom/node/gallery/postgres/photo-cache';
import { Transaction } from '@inferloom/node/gallery/postgres/transaction';
import { readState } from '@inferloom/node/gallery/sql/tables';
import { similarity } from '@inferloom/search/similarity';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sql } from '../../support/postgres';
import { crowdOf, dataOf, faceOf, sharedPostgres } from './support';

const postgres = sharedPostgres();

async function galleryOf(people, options) {
  const url = await postgres.createDatabase();
  const gallery = await connectGallery(url, options);
  onTestFinished(() => gallery.close());
  await gallery.import(dataOf(people));
  return { url, gallery };
}

/** Another photo of that person. */
function near({ space, embedding }, seed: number, distance = 0.2) {
  const noise = faceOf(1e6 + seed, embedding.length).embedding;
  return { space, embedding: embedding.map((value, i) => value + distance * noise[i]) };
}

const nearestOf = (people, { embedding }, count) =>
  Object.entries(people)
    .map(([name, photos]) => [name, Math.max(...photos.map((photo) => similarity(photo.embedding, embedding)))])
    .sort((a, b) => b[1] - a[1])
    .slice(0, count)
    .map(([name, best]) => ({ name, similarity: expect.closeTo(best, 5) }));

/** Resolves once a search has been answered without reading all photos, as only one through the cache is. */
async function untilCached(gallery, face) {
  const queries = vi.spyOn(Transaction.prototype, 'query');
  await vi.waitFor(async () => {
    await gallery.identify(face);
    expect(queries.mock.calls.some(([text]) => text.includes('any($4)'))).toBe(true);
  }, 60_000);
  queries.mockRestore();
}

test('a large gallery is searched exactly, while its cache is empty, full or behind another writer', async () => {
  const star = faceOf(-5, 16, 'own');
  const people = { ...crowdOf(4500, 16, 'own'), star: Array.from({ length: 400 }, (_, seed) => near(star, seed)) };
  const { url, gallery } = await galleryOf(people, { threshold: 0.1 });
  const other = await connectGallery(url);
  onTestFinished(() => other.close());
  const probes = Array.from({ length: 12 }, (_, number) => near(people[`p${number}`][0], number));
  async function expectExact() {
    for (const probe of [star, faceOf(2e6, 16, 'own'), ...probes])
      expect([await gallery.identify(probe)]).toEqual(nearestOf(people, probe, 1));
    expect(await gallery.search(star, { limit: 5 })).toEqual(nearestOf(people, star, 5));
  }
  await expectExact();
  await untilCached(gallery, star);
  await expectExact();
  expect(await gallery.search(star, { limit: 1000 })).toHaveLength(1000);

  // Each search comes at once, mostly before the cache has seen the change.
  for (const [number, probe] of probes.entries()) {
    const name = number % 2 ? `p${number}` : `new${number}`;
    await (number % 2 ? other.remove(name) : other.enrol(name, probe, { force: true }));
    if (number % 2) delete people[name];
    else people[name] = [probe];
    expect(await gallery.search(probe, { limit: 3 })).toEqual(nearestOf(people, probe, 3));
  }
  await other.remove('star');
  delete people.star;
  const more = Object.entries(crowdOf(7000, 16, 'own')).slice(4500);
  await other.import(dataOf(Object.fromEntries(more)));
  Object.assign(people, Object.fromEntries(more));
  await expectExact();
  await untilCached(gallery, star);
  await expectExact();
  await expect(gallery.enrol('again', people.p6999[0])).rejects.toMatchObject({ code: 'face-taken' });
});

/** Holds back every check for others' changes, until the function that it gives is called. */
function holdChecks() {
  const { read } = PostgresDatabase.prototype;
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const reads = vi.spyOn(PostgresDatabase.prototype, 'read').mockImplementation(async function (work) {
    if (!String(work).includes('loadFor')) await released;
    return read.call(this, work);
  });
  const resume = () => {
    reads.mockRestore();
    release();
  };
  onTestFinished(resume);
  return resume;
}

test('a restored backup is noticed, though it has had many writes since, and has as many photos', async () => {
  const { url, gallery } = await galleryOf(crowdOf(2000, 16, 'own'), { threshold: 0.99 });
  const tables = ['inferloom_gallery', 'inferloom_people', 'inferloom_photos'];
  const forEachTable = (text) => sql(url, tables.map((table) => text.replaceAll('TABLE', table)).join(';'));
  const faceNumber = (number) => faceOf(1e5 + number, 16, 'own');
  await forEachTable('create table saved_TABLE as select * from TABLE');
  await gallery.enrol('lost', faceNumber(-1));
  await untilCached(gallery, faceNumber(-1));
  const opened = await openGallery(url, { threshold: 0.99 });
  onTestFinished(() => opened.close());

  const resume = holdChecks();
  await forEachTable('truncate TABLE; insert into TABLE overriding system value select * from saved_TABLE');
  for (let number = 0; number < 40; number++) await gallery.enrol(`new${number}`, faceNumber(number), { force: true });
  expect((await gallery.identify(faceNumber(0)))?.name).toBe('new0');
  resume();
  await untilCached(gallery, faceNumber(0));
  expect((await gallery.identify(faceNumber(0)))?.name).toBe('new0');
  await vi.waitFor(() => expect(opened.identify(faceNumber(0))?.name).toBe('new0'), 60_000);
  expect(opened.identify(faceNumber(-1))).toBeNull();
});

test('a search that began before a change gives the answer of its own moment, from a cache that is past it', async () => {
  const people = crowdOf(2000, 16, 'own');
  const { url, gallery } = await galleryOf(people, { threshold: 0.1 });
  const probe = near(people.p5[0], 0);
  const database = await PostgresDatabase.open(url);
  const cache = new PhotoCache(database);
  onTestFinished(() => {
    cache.close();
    return database.close();
  });
  const candidatesIn = async (sql) => (await cache.candidatesIn(sql, await readState(sql), []))(probe.embedding, 1);
  await vi.waitUntil(() => database.read(candidatesIn), 60_000);
  await database.read(async (early) => {
    const [{ id }] = await early.query("select id from inferloom_people where name = 'p5'");
    await gallery.rename('p5', 'Ada');
    await vi.waitFor(async () => expect(await database.read(candidatesIn)).not.toContain(id), 30_000);
    expect(await candidatesIn(early)).toContain(id);
  });
});

test('an enrolment is checked against those whom the same write leaves, and the first of equals is named', async () => {
  const face = faceOf(-7, 16, 'own');
  const twins = Object.fromEntries(Array.from({ length: 9 }, (_, number) => [`twin${number}`, [near(face, 9)]]));
  const people = { ...crowdOf(2000, 16, 'own'), Ada: [1, 2, 3, 4].map((seed) => near(face, seed, 0.01)), ...twins };
  const { gallery } = await galleryOf(people, { threshold: 0.95 });
  expect((await gallery.identify(near(face, 9))).name).toBe('twin0');
  await untilCached(gallery, face);
  const [, enrolment] = await Promise.allSettled([gallery.remove('Ada'), gallery.enrol('Ben', face)]);
  expect(enrolment).toMatchObject({ reason: { code: 'face-taken', message: expect.stringContaining('twin0') } });
});

test('an emptied gallery takes embeddings of another length', async () => {
  const { gallery } = await galleryOf({ Ada: Object.values(crowdOf(2000, 8, 'short')).flat() }, { threshold: 0.9 });
  await untilCached(gallery, faceOf(0, 8, 'short'));
  const long = crowdOf(20, 8192, 'long');
  await Promise.all([gallery.remove('Ada'), gallery.import(dataOf(long))]);
  expect(await gallery.identify(long.p7[0])).toEqual({ name: 'p7', similarity: 1 });
});

test('embeddings of any magnitude are stored to the bit, and found', async () => {
  const scaled = (number, factor) => ({ space: 'own', embedding: faceOf(number, 16).embedding.map((x) => x * factor) });
  const people = { ...crowdOf(2000, 16, 'own'), huge: [scaled(-2, 1e37)], tiny: [scaled(-3, 1e-39)] };
  const { gallery } = await galleryOf(people, { threshold: 0.99 });
  for (const { name, photos } of (await gallery.export()).people)
    expect(Float32Array.from(photos[0].embedding)).toEqual(people[name][0].embedding);
  await untilCached(gallery, people.p0[0]);
  for (const name of ['huge', 'tiny']) expect((await gallery.identify(people[name][0])).name).toBe(name);
});
