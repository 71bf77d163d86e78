// What every store must do. Each case gets its runner's `expect`, and `open`, which opens one new gallery, or the same
// one again. Every call is awaited, so a gallery may be in a page, in a database or behind a server.
import { cosine } from '../../../test/conformance/helpers.js';
import { faceOf, flagged, lookAlikeOf, namesOf } from './made-faces';

const THUMBNAIL = 'data:image/png;base64,AAAA';

const codeOf = (work) =>
  (async () => work())().then(
    () => 'no error',
    (thrown) => thrown.code ?? thrown,
  );
const countsIn = async (gallery) => (await gallery.people()).map(({ name, photos }) => `${name} ${photos}`);
const nameFor = async (gallery, face) => (await gallery.identify(face))?.name ?? null;
const vectorsIn = ({ people }) => people.map(({ photos }) => photos.map(({ embedding }) => embedding.map(Math.fround)));

export const CASES = {
  async 'people are enrolled, identified, verified, renamed and removed'({ expect, open }) {
    const gallery = await open();
    expect([await gallery.identify(faceOf(1)), await gallery.people()]).toEqual([null, []]);
    await gallery.enrol('Ada', [faceOf(1), faceOf(1, 1)], { thumbnail: THUMBNAIL });
    await gallery.enrol('Bob', faceOf(2));
    await gallery.enrol('Ada', faceOf(1, 1));

    const probe = faceOf(1, 2);
    const similarity = Math.max(...[0, 1].map((photo) => cosine(faceOf(1, photo).embedding, probe.embedding)));
    const ada = { name: 'Ada', similarity: expect.closeTo(similarity, 6) };
    expect([await gallery.identify(probe), await gallery.verify('Ada', probe)]).toEqual([ada, ada]);
    expect([await gallery.verify('Bob', probe), await gallery.identify(faceOf(3))]).toEqual([null, null]);
    const picture = [lookAlikeOf(1), faceOf(1), faceOf(2, 1), flagged(faceOf(2), 'doubtful')];
    expect(namesOf(await gallery.identifyAll(picture))).toEqual([null, 'Ada', 'Bob', null]);
    expect(await codeOf(() => gallery.verify('Eve', probe))).toBe('unknown-person');
    expect(await codeOf(() => gallery.rename('Ada', 'Bob'))).toBe('name-taken');

    await gallery.rename('Ada', 'Lovelace');
    expect([await gallery.remove('Bob'), await gallery.remove('Bob')]).toEqual([true, false]);
    for (const each of [gallery, await open()]) {
      expect(await each.people()).toEqual([{ name: 'Lovelace', photos: 2, thumbnail: THUMBNAIL }]);
      expect([await nameFor(each, probe), await nameFor(each, faceOf(2))]).toEqual(['Lovelace', null]);
    }
  },

  async 'a refused change changes nothing, and does not fail those made with it'({ expect, open }) {
    const gallery = await open();
    await gallery.enrol('Ada', faceOf(1));
    const codes = await Promise.all([
      codeOf(() => gallery.enrol('Bob', faceOf(2, 0, 'dlib-resnet'))),
      codeOf(() => gallery.enrol('Bob', [faceOf(2), flagged(faceOf(2, 1), 'tiny')])),
      codeOf(() => gallery.enrol('Cy', faceOf(3))),
      codeOf(() => gallery.enrol('Bob', [faceOf(2), faceOf(1, 1)])),
      codeOf(() => gallery.identify(faceOf(1, 0, 'dlib-resnet'))),
    ]);
    expect(codes).toEqual(['space-mismatch', 'poor-face', 'no error', 'face-taken', 'space-mismatch']);
    await gallery.enrol('Twin', faceOf(1, 1), { force: true });
    expect(await countsIn(await open())).toEqual(['Ada 1', 'Cy 1', 'Twin 1']);
  },

  async 'of two writers who give one face two names at once, one is refused'({ expect, open }) {
    const galleries = [await open(), await open()];
    const codes = await Promise.all(galleries.map((each, i) => codeOf(() => each.enrol(`p${i}`, faceOf(1, i)))));
    expect(codes.sort()).toEqual(['face-taken', 'no error']);
  },

  async "two writers lose nothing, and each sees the other's changes"({ expect, open }) {
    const [one, other] = [await open(), await open()];
    const enrolFour = async (gallery, first) => {
      for (let photo = first; photo < first + 4; photo++) await gallery.enrol('Ada', faceOf(1, photo));
    };
    await Promise.all([enrolFour(one, 0), enrolFour(other, 4), one.enrol('Bob', faceOf(2))]);
    for (const each of [one, other]) await expect.poll(() => countsIn(each)).toEqual(['Ada 8', 'Bob 1']);
    await other.remove('Ada');
    await other.rename('Bob', 'Ada');
    await expect.poll(() => countsIn(one)).toEqual(['Ada 1']);
    expect([await nameFor(one, faceOf(1)), await nameFor(one, faceOf(2))]).toEqual([null, 'Ada']);
  },

  async 'people are merged and split, and one photo is removed'({ expect, open }) {
    const gallery = await open();
    await gallery.enrol('Ada', [faceOf(1), faceOf(2), faceOf(3)], { thumbnail: THUMBNAIL });
    await gallery.enrol('Lovelace', [faceOf(1), faceOf(1, 1)], { force: true });
    const ids = await gallery.photos('Ada');
    await gallery.merge('Lovelace', 'Ada');
    expect(await gallery.people()).toEqual([{ name: 'Ada', photos: 4, thumbnail: THUMBNAIL }]);
    expect(await codeOf(() => gallery.merge('Ada', 'Eve'))).toBe('unknown-person');
    expect(await codeOf(() => gallery.split('Ada', [ids[1], faceOf(9)], 'Bob'))).toBe('invalid-input');

    await gallery.split('Ada', [ids[1]], 'Bob');
    expect([await gallery.removePhoto('Ada', faceOf(3)), await gallery.removePhoto('Ada', ids[2])]).toEqual([
      true,
      false,
    ]);
    const again = await open();
    expect(await again.people()).toEqual([
      { name: 'Ada', photos: 2 },
      { name: 'Bob', photos: 1 },
    ]);
    expect(await again.photos('Bob')).toEqual([ids[1]]);
    expect(await Promise.all([1, 2, 3].map((each) => nameFor(gallery, faceOf(each, 5))))).toEqual(['Ada', 'Bob', null]);
    await gallery.removePhoto('Bob', ids[1]);
    expect(await countsIn(gallery)).toEqual(['Ada 2']);
  },

  async 'a search gives the nearest people, each once, and people come in pages'({ expect, open }) {
    const gallery = await open();
    const photosOf = (person) => Array.from({ length: person === 3 ? 40 : 2 }, (_, photo) => faceOf(person, photo));
    const people = [0, 1, 2, 3, 4, 5, 6];
    await Promise.all(people.map((person) => gallery.enrol(`p${person}`, photosOf(person))));
    const probe = faceOf(3, 50);
    const best = (person) => Math.max(...photosOf(person).map(({ embedding }) => cosine(embedding, probe.embedding)));
    const wanted = people
      .toSorted((a, b) => best(b) - best(a))
      .map((person) => ({ name: `p${person}`, similarity: expect.closeTo(best(person), 5) }));
    expect([await gallery.search(probe), await gallery.search(probe, { limit: 3 })]).toEqual([
      wanted,
      wanted.slice(0, 3),
    ]);
    expect(namesOf(await gallery.people({ after: 'p1', limit: 2 }))).toEqual(['p2', 'p3']);
    expect(await gallery.people({ after: 'p6' })).toEqual([]);
  },

  async 'names stay text'({ expect, open }) {
    const gallery = await open();
    const names = [
      "'); drop table inferloom_people; --",
      '$1',
      '__proto__',
      '007',
      'a\n"b\\\u001b\0c',
      'a/b?c#%41',
      '李雷',
    ];
    names.push('Zoë Ng', 'zoë ng', 'علی\u200cرضا', '👩\u200d🔬');
    await Promise.all(names.map((name, i) => gallery.enrol(name, faceOf(i))));
    await gallery.enrol('\u202a Zo\u00adë\u00a0Ng\u200d\u200b'.normalize('NFD'), faceOf(7, 1));
    expect(await codeOf(() => gallery.enrol('\u200b', faceOf(20)))).toBe('invalid-input');
    const again = await open();
    expect(namesOf(await again.identifyAll(names.map((_, i) => faceOf(i, 2))))).toEqual(names);
    expect(namesOf(await again.people())).toEqual(names.toSorted());
    for (const name of names) expect(await again.remove(name)).toBe(true);
  },

  async 'an emptied gallery takes another embedder, and keeps a calibration'({ expect, open }) {
    const gallery = await open();
    await gallery.enrol('Ada', faceOf(1));
    await gallery.remove('Ada');
    const own = (...embedding) => ({ space: 'own', embedding });
    await gallery.enrol('Bob', own(1, 2, 3));
    expect(await codeOf(() => gallery.identify(own(1, 2, 3)))).toBe('uncalibrated');
    await gallery.setCalibration({ space: 'own', centre: 1.5, spread: 0.1 });
    const again = await open();
    expect([await nameFor(again, own(1, 2, 4)), await nameFor(again, own(3, 0, -1))]).toEqual(['Bob', null]);
  },

  async 'an import comes back from an export with equal vectors, as data and as text'({ expect, open }) {
    const gallery = await open();
    const personOf = (name, i) => ({ name, photos: [0, 1].map((n) => ({ embedding: [...faceOf(i, n).embedding] })) });
    // An import keeps names that differ only by an invisible character apart, and each can be addressed.
    const people = ['Ada', 'Ada\u200b', 'Bob'].map(personOf);
    const calibration = { space: 'sface', centre: 1.5, spread: 0.1 };
    const header = { format: 'inferloom-gallery', version: 1, space: 'sface', dimensions: 128, calibration };
    const report = await gallery.import({ ...header, people: [...people, { name: 'none', photos: [] }] });
    expect(report).toMatchObject({ added: 6, refused: [{ person: 3, name: 'none' }] });

    const again = await open();
    let text = '';
    for await (const chunk of await again.exportJson()) text += chunk;
    for (const data of [await again.export(), JSON.parse(text)]) {
      expect(data).toMatchObject({ ...header, people: people.map(({ name }) => ({ name })) });
      expect(vectorsIn(data)).toEqual(vectorsIn({ people }));
    }
    const some = await again.export(['Bob', 'Ada']);
    expect([some.space, vectorsIn(some)]).toEqual(['sface', vectorsIn({ people: [people[2], people[0]] })]);
    expect(await codeOf(() => again.export(['Eve']))).toBe('unknown-person');
    await again.remove('Ada\u200b');
    expect(await countsIn(again)).toEqual(['Ada 2', 'Bob 2']);
    expect(await codeOf(() => again.import(text.slice(0, -9)))).toBe('invalid-gallery');
    expect(await again.import(text)).toEqual({ added: 2, refused: [] });
  },
};
