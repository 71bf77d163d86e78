// The default models on LFW. With INFERLOOM_EVERY_PHOTO=1, this measures their figures in the docs, and prints them.
import { similarity } from 'inferloom/faces';
import { cluster } from 'inferloom/gallery';
import { expect, test } from 'vitest';
import { fitTail } from '../../packages/faces/src/gallery/calibrate';
import { needs, SFACE } from '../support/paths';
import { SPOILERS } from '../support/spoil';
import { openSet, pairwiseScore } from './lfw';
import {
  expectBuiltIn,
  expectFewStrangersNamed,
  isWhole,
  lfwPhotos,
  matcherOf,
  report,
  sampleOf,
  subjectsOf,
} from './lfw-faces';
import { lfwAccuracy } from './lfw-pairs';

const LONG = { timeout: 1_800_000 };
const space = 'sface';
const IN_FLOATS = { backend: 'cpu' };

let embedded: ReturnType<typeof subjectsOf> | undefined;
function lfw(context) {
  needs(context, 'data', 'slow');
  embedded ??= subjectsOf(lfwPhotos(), SFACE, IN_FLOATS);
  return embedded;
}

test('99.1% of pairs or more are judged rightly, and few faces are flagged', LONG, async (context) => {
  const all = await lfw(context);
  expect(report('pairs', lfwAccuracy(all))).toBeGreaterThanOrEqual(99.1);
  expect(report('flagged', all.filter(({ quality }) => quality.flags.length > 0).length / all.length)).toBeLessThan(
    0.02,
  );
});

test('the built-in thresholds are those that the pairs of strangers give', LONG, async (context) => {
  const all = await lfw(context);
  const strangers = [];
  for (const [i, { name, embedding }] of all.entries())
    for (const other of all.slice(0, i))
      if (other.name !== name) strangers.push(similarity(embedding, other.embedding));
  expectBuiltIn({ space, ...report('calibration', fitTail(Float32Array.from(strangers).sort(), 1)) }, 2);
});

test.for([50, 200, 500])(
  'P24: with %i enrolled, 0.5 to 1.5% of strangers get a name',
  LONG,
  async (people, context) => {
    const enrolled = await lfw(context);
    const figures = report(people, openSet(matcherOf(space), { enrolled, people, draws: isWhole ? 300 : 100 }));
    expect(figures.strangersNamed).toBeGreaterThan(0.005);
    expect(figures.strangersNamed).toBeLessThan(0.015);
    expect(figures.right).toBeGreaterThan(0.95);
  },
);

test.for(Object.keys(SPOILERS))(
  'P24, F4: %s faces are flagged, and strangers get a name no more often',
  LONG,
  async (kind, context) => expectFewStrangersNamed(await lfw(context), SFACE, kind, IN_FLOATS),
);

test('P25: in integers on the compiler, probes get the names that they get in floats', LONG, async (context) => {
  const all = await lfw(context);
  const enrolled = [...new Map(all.map((face) => [face.name, face])).values()].slice(0, 500);
  const matcher = matcherOf(space)(enrolled.map((face) => ({ ...face, id: face.file })));
  const floats = sampleOf(all, 8);
  const integers = await subjectsOf(floats, SFACE, { backend: 'wasm' });
  if (isWhole) report('pairs, in integers', lfwAccuracy(integers));
  const cosines = floats.map(({ embedding }, i) => similarity(embedding, integers[i].embedding));
  const mean = cosines.reduce((a, b) => a + b) / cosines.length;
  expect(report('cosines', { mean, least: Math.min(...cosines) }).mean).toBeGreaterThan(0.996);
  const differing = floats
    .map((face, i) => [matcher.identify(face), matcher.identify(integers[i])])
    .filter(([a, b]) => a?.name !== b?.name);
  expect(report(`decisions that differ, of ${floats.length}`, differing.length)).toBeLessThan(floats.length / 50);
  // Only a face that is all but on the threshold may fall either way, and none gets another name.
  for (const [a, b] of differing) {
    expect(a && b).toBeNull();
    expect((a ?? b).similarity - matcher.threshold).toBeLessThan(0.025);
  }
});

test('clustering reaches a pairwise F-score of 0.98', LONG, async (context) => {
  expect(report('clustering', pairwiseScore(cluster(await lfw(context)))).f).toBeGreaterThanOrEqual(0.98);
});
