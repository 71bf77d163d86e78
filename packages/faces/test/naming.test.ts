import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import fc from 'fast-check';
import { cluster, Matcher, nameFaces, openGallery } from 'inferloom/gallery';
import { expect, onTestFinished, test } from 'vitest';
import { expectError, faceOf, flagged, lookAlikeOf, namesOf, scratchFolder } from './support';

const folder = scratchFolder();

async function open(path = join(folder, `${randomUUID()}.json`)) {
  const gallery = await openGallery(path);
  onTestFinished(() => gallery.close());
  return gallery;
}

const matcherOfAda = () => new Matcher({ space: 'sface' }, [{ id: 1, name: 'Ada', ...faceOf(1) }]);

/** Shows a frame of tracks, given as `{ id: face }`, and gives their names. `null` is a face with no new embedding. */
function watch(gallery, options = {}) {
  let scene = {};
  async function* frames() {
    for (;;) yield { faces: Object.entries(scene).map(([id, face]) => ({ id: +id, ...(face && flagged(face)) })) };
  }
  const stream = nameFaces(frames(), gallery, { agree: 1, ...options });
  return async (next) => {
    scene = next;
    return namesOf((await stream.next()).value.faces.map(({ match }) => match));
  };
}

test('F5: of the faces of an image that match one person, the nearest is named', async () => {
  const gallery = await open();
  await gallery.enrol('Ada', faceOf(1));
  for (const each of [gallery, matcherOfAda()]) {
    expect(each.identify(lookAlikeOf(1)).name).toBe('Ada');
    expect(namesOf(each.identifyAll([lookAlikeOf(1), faceOf(2), faceOf(1, 1)]))).toEqual([null, null, 'Ada']);
    expect(namesOf(each.identifyAll([faceOf(1, 1), faceOf(1, 1)]))).toEqual(['Ada', null]);
    expect(namesOf(each.identifyAll([flagged(faceOf(1), 'doubtful'), faceOf(1, 1)]))).toEqual([null, 'Ada']);
    expect(each.identifyAll([])).toEqual([]);
    await expectError(() => each.identifyAll(faceOf(1)), 'invalid-input', 'list');
    await expectError(() => each.identifyAll([faceOf(1), faceOf(1, 0, 'own')]), 'space-mismatch', 'faces[1]');
  }
});

test('F5: a frame names a person once, and a missed detection does not hand the name over', async () => {
  const announced = [];
  const show = watch(matcherOfAda(), { onNamed: ({ id }) => announced.push(id) });
  expect(await show({ 1: lookAlikeOf(1), 2: faceOf(1, 1) })).toEqual([null, 'Ada']);
  for (let frame = 0; frame < 5; frame++) expect(await show({ 1: null })).toEqual([null]);
  expect(await show({ 1: null, 2: null })).toEqual([null, 'Ada']);
  expect(announced).toEqual([2]);
  expect(await show({ 1: faceOf(1), 2: null })).toEqual(['Ada', null]);
});

test('F8: the next frame shows each change to a gallery or a matcher', async () => {
  const [gallery, matcher] = [await open(), new Matcher({ space: 'sface' })];
  const shows = [gallery, matcher].map((each) => watch(each));
  const show = async (scene) => (await Promise.all(shows.map((each) => each(scene)))).flat();
  expect(await show({ 1: faceOf(1, 1) })).toEqual([null, null]);
  await gallery.enrol('Ada', faceOf(1));
  await matcher.add({ id: 1, name: 'Ada', ...faceOf(1) });
  expect(await show({ 1: null })).toEqual(['Ada', 'Ada']);
  await gallery.rename('Ada', 'Lovelace');
  await matcher.add({ id: 1, name: 'Lovelace', ...faceOf(1) });
  expect(await show({ 1: null })).toEqual(['Lovelace', 'Lovelace']);
  await gallery.remove('Lovelace');
  await matcher.remove(1);
  expect(await show({ 1: null })).toEqual([null, null]);
});

test('each flag refuses an enrolment in words, and a doubtful face is never verified', async () => {
  const gallery = await open();
  for (const [flag, words] of Object.entries({ doubtful: 'human', covered: 'partly covered', dark: 'too dark' }))
    await expectError(() => gallery.enrol('Ada', flagged(faceOf(1), flag), { force: true }), 'poor-face', flag, words);
  await gallery.enrol('Ada', faceOf(1));
  const verify = (flag) => gallery.verify('Ada', flagged(faceOf(1), flag));
  expect(namesOf([verify('doubtful'), verify('tiny')])).toEqual([null, 'Ada']);
});

// SFace's curve passes 1 pair in 1,000 at a cosine of 0.363, and 1 in 3,000 at 0.390. 96% of 60° has a cosine of 0.536.
test.each([
  { options: {}, between: 0.38, above: 0.4 },
  { options: { threshold: 0.5 }, between: 0.53, above: 0.54 },
  { options: { threshold: 0.5 }, space: 'uncalibrated', between: 0.53, above: 0.54 },
])('a flagged face needs a closer match to one photo: %j', async ({ options, space = 'sface', between, above }) => {
  const faceAt = (cosine) => ({ space, embedding: [cosine, Math.sqrt(1 - cosine ** 2), ...new Array(126).fill(0)] });
  const gallery = await openGallery(join(folder, `${randomUUID()}.json`), options);
  onTestFinished(() => gallery.close());
  await gallery.enrol('Ada', faceAt(1));
  const probes = [faceAt(between), flagged(faceAt(between), 'dark'), flagged(faceAt(above), 'dark')];
  expect(namesOf(probes.map((face) => gallery.identify(face)))).toEqual(['Ada', null, 'Ada']);
  expect(namesOf(probes.map((face) => gallery.verify('Ada', face)))).toEqual(['Ada', null, 'Ada']);
  expect(probes.map((face) => cluster([faceAt(1), face], options).length)).toEqual([1, 2, 1]);
});

test('F7: a face that matches someone else is refused unless forced, and an import stays whole', async () => {
  const path = join(folder, 'two-writers.json');
  const [gallery, other] = [await open(path), await open(path)];
  await gallery.enrol('Lu', faceOf(1));
  await expectError(() => other.enrol('Altman', [faceOf(2), faceOf(1, 1)]), 'face-taken', 'Face 2 of 2 matches "Lu"');
  expect(other.people()).toEqual([{ name: 'Lu', photos: 1 }]);

  await gallery.enrol('Twin', faceOf(1), { force: true });
  await Promise.all([gallery.enrol('Lu', faceOf(1)), gallery.enrol('Twin', faceOf(1))]);
  const copy = await open();
  expect(await copy.import(gallery.export())).toEqual({ added: 2, refused: [] });
});

test('F7: in any batches of changes, a gallery refuses and names as a plain table of people does', async () => {
  const [person, name] = [fc.nat(4), fc.constantFrom('a', 'b', 'c', 'd')];
  const change = fc.tuple(fc.constantFrom('enrol', 'enrol', 'rename', 'remove'), name, name, person);
  const batches = fc.array(fc.array(change, { maxLength: 8 }), { maxLength: 4 });
  const check = async (batches) => {
    const [gallery, names] = [await open(), new Map()];
    const isEnrolled = (name) => [...names.values()].includes(name);
    const expected = ([verb, name, to, person]) => {
      if (verb === 'enrol' && (names.get(person) ?? name) !== name) return 'face-taken';
      if (verb === 'rename' && !isEnrolled(name)) return 'unknown-person';
      if (verb === 'rename' && to !== name && isEnrolled(to)) return 'name-taken';
      if (verb === 'enrol') names.set(person, name);
      else for (const [key, held] of names) if (held === name) names.set(key, verb === 'rename' ? to : undefined);
      return 'done';
    };
    let photo = 0;
    const apply = ([verb, name, to, person]) =>
      gallery[verb](name, verb === 'enrol' ? faceOf(person, photo++) : to).then(
        () => 'done',
        ({ code }) => code,
      );
    for (const batch of batches) {
      expect(await Promise.all(batch.map(apply))).toEqual(batch.map(expected));
      const everyone = [0, 1, 2, 3, 4];
      expect(everyone.map((key) => gallery.identify(faceOf(key, 99))?.name)).toEqual(
        everyone.map((key) => names.get(key)),
      );
    }
  };
  await fc.assert(fc.asyncProperty(batches, check), { numRuns: 40, seed: 1 });
});
