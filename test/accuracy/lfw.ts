// The LFW protocol of docs/reference/accuracy.md. It takes the library as an argument and needs no model itself.
import { createHash } from 'node:crypto';
import { getOrInsert } from '../../packages/core/src/collections';
import { seeded } from '../support/random';

/** An LFW photo is 250 px square, and is labelled with the person in its middle. */
export function subjectOf(faces, side = 250) {
  const away = ({ box }) => Math.hypot(box.x + box.width / 2 - side / 2, box.y + box.height / 2 - side / 2);
  return faces.toSorted((a, b) => away(a) - away(b))[0];
}

/** A quarter of the people, by a hash of the name, set the thresholds. They are never scored. */
export function split(faces) {
  const isHeldOut = ({ name }) => createHash('sha256').update(name).digest()[0] % 4 === 0;
  return { calibration: faces.filter(isHeldOut), scored: faces.filter((face) => !isHeldOut(face)) };
}

export function shuffled(items, random) {
  return items
    .map((item) => [random(), item])
    .sort(([a], [b]) => a - b)
    .map(([, item]) => item);
}

const orders = new WeakMap();

/** One sound photo of each person, by name, in this draw's order. Every gallery of a draw takes the first of these. */
function drawn(enrolled, draw) {
  const known = getOrInsert(orders, enrolled, () => []);
  if (!known[draw]) {
    const [random, sound] = [seeded(draw), enrolled.filter(({ quality }) => !quality?.flags.length)];
    const oneEach = new Map(shuffled(sound, random).map((face) => [face.name, face]));
    known[draw] = shuffled([...oneEach], random);
  }
  return known[draw];
}

/**
 * Enrols so many people from one sound photo each, and probes with every other photo, over several draws.
 * `enrolled` and `probes` may be different renderings of the same photos, matched by `file`.
 */
export function openSet(createMatcher, { enrolled, probes = enrolled, people, draws = 20 }) {
  const counts = { strangers: 0, named: 0, known: 0, right: 0, wrong: 0 };
  for (let draw = 1; draw <= draws; draw++) {
    const rows = new Map(drawn(enrolled, draw).slice(0, people));
    if (rows.size < people) throw new Error(`There are only ${rows.size} people.`);
    const rowOf = ({ file, name, embedding, space }) => ({ id: file, name, embedding, space });
    const matcher = createMatcher([...rows.values()].map(rowOf));
    for (const probe of probes) {
      const row = rows.get(probe.name);
      if (row?.file === probe.file) continue;
      const match = matcher.identify(probe);
      counts[row ? 'known' : 'strangers']++;
      if (match) counts[row ? (match.name === probe.name ? 'right' : 'wrong') : 'named']++;
    }
  }
  const { strangers, named, known, right, wrong } = counts;
  return { strangersNamed: named / strangers, right: right / known, wrong: wrong / known };
}

/** Over all pairs of photos: precision and recall of "in one group" against "of one person". */
export function pairwiseScore(groups) {
  const pairsWithin = (faces) => {
    const seen = new Map();
    return faces.reduce((sum, { name }) => sum + seen.set(name, (seen.get(name) ?? -1) + 1).get(name), 0);
  };
  const hits = groups.reduce((sum, group) => sum + pairsWithin(group), 0);
  const precision = hits / groups.reduce((sum, { length }) => sum + (length * (length - 1)) / 2, 0);
  const recall = hits / pairsWithin(groups.flat());
  return { precision, recall, f: (2 * precision * recall) / (precision + recall) };
}
