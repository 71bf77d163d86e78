// Seeded tries of the liveness check, each with another person's photo.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createPipeline } from 'inferloom';
import { faces } from 'inferloom/faces';
import { faceCrop } from 'inferloom/liveness';
import { DATA, FACE_TASK, IN_BULK, SFACE, YUNET } from '../../support/paths';
import { seeded } from '../../support/random';
import { shuffled, split } from '../lfw';
import { lfwPhotos } from '../lfw-faces';
import { follower, PRINTS, runCheck } from './attempt';
import { photoOf, relief } from './render';

const KINDS = [...Object.keys(PRINTS), 'relief'];

/** Each gives the yaw that a simulated head rests at, to one side, how far it turns, and how many frames it takes to react. */
export const MANNERS = {
  'faces the camera': { rest: 0, reach: 35 },
  'looks beside the camera': { rest: 15, reach: 40, lag: 2 },
  'turns far': { rest: 0, reach: 60, lag: 2 },
};

/** Every third print rests turned, which leaves it further to go one way. */
function holdingOf(kind, manner, photo, random, count) {
  const side = count % 2 ? 1 : -1;
  if (kind !== 'relief') {
    const print = PRINTS[kind](random);
    return { ...print, rest: count % 3 === 1 ? 0.4 * side * print.reach : 0 };
  }
  const [surface, { rest, reach, lag }] = [relief(photo), MANNERS[manner]];
  return { surfaceAt: () => surface, rest: side * rest, reach, lag, isSteady: true };
}

export const openPipeline = () =>
  createPipeline(faces({ detector: YUNET, embedder: SFACE, mesh: FACE_TASK, track: true, each: faceCrop }), IN_BULK);

/** One photo of each scored LFW person and each astronaut. The check's limits were set on other people. */
function filesFor(kind) {
  const lfw = new Map(split(lfwPhotos()).scored.map(({ name, file }) => [name, file]));
  const crews = readdirSync(join(DATA, 'crews/people')).map((name) => join(DATA, 'crews/people', name, 'portrait.jpg'));
  return shuffled([...lfw.values(), ...crews], seeded(1)).filter((_, at) => KINDS[at % KINDS.length] === kind);
}

/** Gives the end of each try. Five in six ask for the least that the check can, so that only turns and depth count. */
export async function* tries(pipeline, kind, { manner = undefined, skip = 0 } = {}) {
  let count = 0;
  for (const file of filesFor(kind)) {
    const [face, other] = (await pipeline.run({ image: file })).faces;
    if (other || !face?.mesh || Math.abs(face.pose.yaw) > 15) continue;
    if (++count <= skip) continue;
    const [photo, random] = [await photoOf(file, face), seeded(1000 * KINDS.indexOf(kind) + count)];
    const isDefault = count % 6 === 0 && kind !== 'relief';
    const options = isDefault ? { random } : { random, turns: 2, blinks: 0 };
    const end = await runCheck(
      pipeline,
      options,
      follower(photo, holdingOf(kind, manner, photo, random, count), random),
    );
    yield { isDefault, outcome: end.reason ?? end.status, done: end.done };
  }
}
