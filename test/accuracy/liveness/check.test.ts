// The liveness check on rendered prints and real faces. With INFERLOOM_EVERY_PHOTO=1, this measures the docs' figures.
import { join } from 'node:path';
import { runVideo } from 'inferloom/video';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { headOf } from '../../../packages/faces/src/liveness/head';
import { blink } from '../../../packages/faces/src/liveness/moves';
import { parallaxFrom, showsDepth } from '../../../packages/faces/src/liveness/parallax';
import { DATA, lacking, needs } from '../../support/paths';
import { split, subjectOf } from '../lfw';
import { isWhole, lfwPhotos, report } from '../lfw-faces';
import { PRINTS } from './attempt';
import { openPipeline, tries } from './tries';

const SLOW = { timeout: 3_600_000 };

let pipeline: Awaited<ReturnType<typeof openPipeline>>;
beforeAll(async () => {
  if (!lacking('data')) pipeline = await openPipeline();
});
afterAll(() => pipeline?.dispose());

/** The share of so many tries that ended in each way. */
async function sharesOf(kind, count) {
  const ends = [];
  for await (const end of tries(pipeline, kind)) if (ends.push(end) === count) break;
  expect(ends).toHaveLength(count);
  const counts = {};
  for (const { isDefault, outcome, done } of ends) {
    const key = `${isDefault ? 'default' : 'turns alone'}: ${outcome} after ${done}`;
    counts[key] = (counts[key] ?? 0) + 1;
  }
  report(kind, counts);
  return (wanted) => ends.filter(({ outcome }) => outcome === wanted).length / count;
}

test.for(Object.keys(PRINTS))('a %s print does not pass', SLOW, async (kind, context) => {
  needs(context, 'data');
  const share = await sharesOf(kind, isWhole ? 60 : 1);
  expect(share('passed')).toBe(0);
  // A try that never starts shows nothing.
  expect(share('waiting')).toBeLessThan(0.25);
});

test('photos pass the turns when they have the relief of a head', SLOW, async (context) => {
  needs(context, 'data');
  expect((await sharesOf('relief', isWhole ? 30 : 2))('passed')).toBeGreaterThan(0.75);
});

test('real: a blink in a clip is recognised, and a turn is measured', SLOW, async (context) => {
  needs(context, 'data', 'ffmpeg');
  const clip = join(DATA, 'video/head-pose-face-detection-female-and-male.gif');
  const man = [];
  for await (const { time, outputs } of runVideo(pipeline, clip)) {
    const face = outputs.faces.find(({ box }) => box.x > 200);
    man.push(headOf(face, 1000 * time));
  }
  // He turns a little towards the camera while he leans, and blinks once, at 3.5 s.
  const watch = blink(man[0]);
  expect(man.find((head) => watch(head) === 1)?.time / 1000).toBeCloseTo(3.7, 0);
  const measure = parallaxFrom(man[0]);
  const turned = man.filter(({ turn }, at) => at % 3 === 0 && man[0].turn - turn > 8);
  const withDepth = turned.filter((head) => showsDepth(measure(head))).length;
  report('his turn', { degrees: man[0].turn - man.at(-1).turn, frames: turned.length, withDepth });
  expect(turned.length).toBeGreaterThan(5);
});

test('real: two photos of one head often show its depth, though taken on different days', SLOW, async (context) => {
  needs(context, 'data');
  const photos = split(lfwPhotos()).scored.filter(
    ({ name }, _, all) => all.filter((each) => each.name === name).length > 3,
  );
  const heads = [];
  for (const { name, file } of photos.slice(0, 70)) {
    const head = headOf(subjectOf((await pipeline.run({ image: file })).faces), 0);
    if (head) heads.push({ ...head, name });
  }
  const verdicts = heads.flatMap((start) => {
    const turned = heads.filter(({ name, turn }) => name === start.name && Math.abs(turn - start.turn) >= 18);
    return Math.abs(start.turn) > 15 ? [] : turned.map((head) => showsDepth(parallaxFrom(start)(head)));
  });
  const { pairs, withDepth } = report('LFW', { pairs: verdicts.length, withDepth: verdicts.filter(Boolean).length });
  expect(withDepth / pairs).toBeGreaterThan(0.25);
});
