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

function onRelief(_, photo) {
  const surface = relief(photo);
  return { surfaceAt: () => surface, reach: 35, isSteady: true };
}

const HOLDINGS = { ...PRINTS, relief: onRelief };
const KINDS = Object.keys(HOLDINGS);

export const openPipeline = () =>
  createPipeline(faces({ detector: YUNET, embedder: SFACE, mesh: FACE_TASK, track: true, each: faceCrop }), IN_BULK);

/** One photo of each scored LFW person and each astronaut. The check's limits were set on other people. */
function filesFor(kind) {
  const lfw = new Map(split(lfwPhotos()).scored.map(({ name, file }) => [name, file]));
  const crews = readdirSync(join(DATA, 'crews/people')).map((name) => join(DATA, 'crews/people', name, 'portrait.jpg'));
  return shuffled([...lfw.values(), ...crews], seeded(1)).filter((_, at) => KINDS[at % KINDS.length] === kind);
}

/** Gives the end of each try. Five in six ask for the least that the check can, so that only turns and depth count. */
export async function* tries(pipeline, kind) {
  let count = 0;
  for (const file of filesFor(kind)) {
    const [face, other] = (await pipeline.run({ image: file })).faces;
    if (other || !face?.mesh || Math.abs(face.pose.yaw) > 15) continue;
    const [photo, random] = [await photoOf(file, face), seeded(1000 * KINDS.indexOf(kind) + ++count)];
    const isDefault = count % 6 === 0 && kind !== 'relief';
    const options = isDefault ? { random } : { random, turns: 2, blinks: 0 };
    const end = await runCheck(pipeline, options, follower(photo, HOLDINGS[kind](random, photo), random));
    yield { isDefault, outcome: end.reason ?? end.status, done: end.done };
  }
}
