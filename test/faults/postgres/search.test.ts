// Searches through the cache of rounded photos, against a plain comparison with every photo.
import { connectGallery } from '@inferloom/node/gallery/index';
import { Transaction } from '@inferloom/node/gallery/postgres/transaction';
import { similarity } from '@inferloom/search/similarity';
import { expect, onTestFinished, test, vi } from 'vitest';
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
    expect(queries.mock.calls.some(([text]) => text.includes('any($3)'))).toBe(true);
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
