// Each head turn in Intel's sample clips, played forwards. The turns are model-labelled, from contact sheets.
import { join } from 'node:path';
import { createLivenessCheck } from 'inferloom/liveness';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { headOf } from '../../../packages/faces/src/liveness/head';
import { TURN, turn } from '../../../packages/faces/src/liveness/moves';
import { ffmpeg } from '../../support/clips';
import { DATA, lacking, needs } from '../../support/paths';
import { isWhole } from '../lfw-faces';
import { framesOf, PEOPLE } from './clip';
import { openPipeline } from './tries';

let pipeline: Awaited<ReturnType<typeof openPipeline>>;
beforeAll(async () => {
  if (!lacking('data')) pipeline = await openPipeline();
});
afterAll(() => pipeline?.dispose());

async function facesIn(frames, frameMs) {
  const found = [];
  const clock = () => found.length * frameMs;
  for await (const { faces } of pipeline.stream(frames, { everyFrame: true, clock })) found.push(faces);
  return found;
}

/** The heads that have a mesh, from one frame to another. */
async function headsOf(person, first, last, every = 1) {
  const frames = (await framesOf(person)).slice(first, last + 1).filter((_, at) => at % every === 0);
  const found = await facesIn(frames, every * person.frameMs);
  return found.flatMap(([face], at) => (face && headOf(face, at * every * person.frameMs)) ?? []);
}

/** What a challenge makes of a turn from the first head: `nothing`, its `angle` alone, or its `depth` too. */
function recognised([start, ...heads], side) {
  const move = turn(start, side);
  if (heads.some((head) => move(head) === 1)) return 'depth';
  return heads.some((head) => side * (head.turn - start.turn) >= TURN) ? 'angle' : 'nothing';
}

/** `side` is the image's. `least` is what must be recognised. */
const TURNS = [
  { who: 'the man', first: 1, last: 44, side: -1, least: 'depth' },
  { who: 'the man', first: 1, last: 44, side: -1, least: 'depth', scale: 2 },
  { who: 'the man', first: 0, last: 20, side: -1, least: 'angle' },
  { who: 'the man in glasses', first: 10, last: 22, side: -1, least: 'angle' },
  { who: 'the man in glasses', first: 28, last: 38, side: 1, least: 'angle' },
  { who: 'the man at the back left', first: 0, last: 14, side: -1, least: 'nothing' },
  { who: 'the man at the back left', first: 34, last: 44, side: 1, least: 'nothing' },
];
const LEVELS = ['nothing', 'angle', 'depth'];

test.for(TURNS.filter(({ least, scale }) => isWhole || (least !== 'nothing' && !scale)))(
  '$who turns until frame $last, and at least $least is recognised',
  async ({ who, first, last, side, least, scale = PEOPLE[who].scale }, context) => {
    needs(context, 'data');
    const heads = await headsOf({ ...PEOPLE[who], scale }, first, last);
    const found = recognised(heads, side);
    console.log(found, heads.map((head) => Math.round(head.turn)).join(' '));
    expect(LEVELS.indexOf(found)).toBeGreaterThanOrEqual(LEVELS.indexOf(least));
    expect(recognised(heads, -side), 'to the other side').toBe('nothing');
  },
);

test.for(['the woman', 'the man at the front'])('%s does not turn, and no turn is seen', async (who, context) => {
  needs(context, 'data');
  const heads = await headsOf(PEOPLE[who], 0, 44, isWhole ? 1 : 6);
  expect(heads.length).toBeGreaterThan(5);
  expect([recognised(heads, -1), recognised(heads, 1)]).toEqual(['nothing', 'nothing']);
});

/** The first of the 12 frames in which each person turns from the table to leave. */
const LEAVING = [181, 432, 681, 850, 1180, 1342];

test('people who turn from behind into profile never start a check', async (context) => {
  context.skip(!isWhole, 'is slow: run it with INFERLOOM_EVERY_PHOTO=1');
  needs(context, 'data', 'ffmpeg');
  const [width, height] = [768, 432];
  const select = `select='${LEAVING.map((first) => `between(n,${first},${first + 11})`).join('+')}'`;
  const clip = join(DATA, 'video/one-by-one-person-detection.mp4');
  const pixels = ffmpeg('-i', clip, '-vf', select, '-vsync', '0', '-f', 'rawvideo', '-pix_fmt', 'rgba', '-');
  const size = 4 * width * height;
  const frames = Array.from({ length: pixels.length / size }, (_, at) => ({
    width,
    height,
    data: new Uint8ClampedArray(pixels.subarray(at * size, (at + 1) * size)),
  }));
  expect(frames).toHaveLength(12 * LEAVING.length);
  const check = createLivenessCheck();
  for (const [at, faces] of (await facesIn(frames, 100)).entries())
    expect(check.update(faces, 100 * at).status).toBe('waiting');
});
