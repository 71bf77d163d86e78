// Searches through the approximate index, against a plain comparison with every photo.
import { connectGallery } from '@inferloom/node/gallery/index';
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

test('a large gallery is searched by its index, also past one person with many photos, and past their removal', async () => {
  const star = faceOf(-5, 16, 'own');
  const people = { ...crowdOf(10_100, 16, 'own'), star: Array.from({ length: 400 }, (_, seed) => near(star, seed)) };
  // The calibration says what is certain. The threshold is one that any stranger's nearest photo passes.
  const calibration = { space: 'own', centre: Math.PI / 2, spread: 0.26 };
  const { url, gallery } = await galleryOf(people, { calibration, threshold: 0.1 });
  const probes = Array.from({ length: 20 }, (_, number) => near(people[`p${number}`][0], number));
  const strangers = Array.from({ length: 5 }, (_, number) => faceOf(2e6 + number, 16, 'own'));
  for (const probe of [...probes, ...strangers, star])
    expect([await gallery.identify(probe)]).toEqual(nearestOf(people, probe, 1));
  expect(await gallery.search(star, { limit: 5 })).toEqual(nearestOf(people, star, 5));
  expect(await gallery.search(star, { limit: 1000 })).toHaveLength(1000);

  await gallery.remove('star');
  delete people.star;
  expect(await gallery.search(star, { limit: 5 })).toEqual(nearestOf(people, star, 5));
  await gallery.enrol('new', star, { force: true });
  expect(await gallery.identify(star)).toEqual({ name: 'new', similarity: 1 });

  // A connection reports its counts when it ends.
  await gallery.close();
  const scans = "select idx_scan from pg_stat_user_indexes where indexrelname = 'inferloom_photos_nearest_16'";
  await vi.waitFor(async () => expect(Number((await sql(url, scans))[0].idx_scan)).toBeGreaterThan(28), 30_000);
});

test('an emptied gallery takes embeddings of another length, also ones too long to index', async () => {
  const { gallery } = await galleryOf({ Ada: Object.values(crowdOf(500, 8, 'short')).flat() }, { threshold: 0.9 });
  const long = crowdOf(500, 4001, 'long');
  await Promise.all([gallery.remove('Ada'), gallery.import(dataOf(long))]);
  expect(await gallery.identify(long.p7[0])).toEqual({ name: 'p7', similarity: 1 });
});

test('embeddings of any magnitude are stored to the bit, and found', async () => {
  const scaled = (number, factor) => ({ space: 'own', embedding: faceOf(number, 16).embedding.map((x) => x * factor) });
  const people = { ...crowdOf(500, 16, 'own'), huge: [scaled(-2, 1e37)], tiny: [scaled(-3, 1e-39)] };
  const { gallery } = await galleryOf(people, { threshold: 0.99 });
  for (const { name, photos } of (await gallery.export()).people)
    expect(Float32Array.from(photos[0].embedding)).toEqual(people[name][0].embedding);
  for (const name of ['huge', 'tiny']) expect((await gallery.identify(people[name][0])).name).toBe(name);
});
