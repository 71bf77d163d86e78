// Three real photos of one person, swapped as the prompts say. Together they do show a head's depth.
import { headOf } from '../../../packages/faces/src/liveness/head';
import { seeded } from '../../support/random';
import { split, subjectOf } from '../lfw';
import { lfwPhotos } from '../lfw-faces';
import { runCheck } from './attempt';
import { film, flat, photoOf } from './render';

/** The heads of each scored LFW person who has four photos or more. */
export async function* peopleWithPhotos(pipeline) {
  const { scored } = split(lfwPhotos());
  for (const person of new Set(scored.map(({ name }) => name))) {
    const photos = scored.filter(({ name }) => name === person);
    const heads = [];
    for (const { file } of photos.length > 3 ? photos : []) {
      const face = subjectOf((await pipeline.run({ image: file })).faces);
      const head = face && headOf(face, 0);
      if (head) heads.push({ ...head, file, face });
    }
    if (heads.length > 0) yield heads;
  }
}

/** The end of a try, or `undefined` unless there is a frontal photo, and one turned 10° from it to each side. */
export async function trySwapping(pipeline, heads) {
  const sorted = heads.toSorted((a, b) => a.turn - b.turn);
  const [right, left] = [sorted[0], sorted.at(-1)];
  const front = sorted.find(({ turn }) => Math.abs(turn) < 12 && turn - right.turn >= 10 && left.turn - turn >= 10);
  if (!front) return undefined;
  const photos = await Promise.all([front, left, right].map(({ file, face }) => photoOf(file, face)));
  const random = seeded(1);
  const shown = ({ prompt }) => film(photos[{ 'turn-left': 1, 'turn-right': 2 }[prompt] ?? 0], flat(), {}, random);
  return runCheck(pipeline, { random, turns: 2, blinks: 0 }, shown);
}
