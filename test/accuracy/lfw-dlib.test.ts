// dlib's ResNet on LFW. With INFERLOOM_EVERY_PHOTO=1, this measures its figures in the docs, and prints them.
import { similarity } from 'inferloom/faces';
import { calibrate, cluster } from 'inferloom/gallery';
import { expect, test } from 'vitest';
import { fitTail } from '../../packages/faces/src/gallery/calibrate';
import { DLIB, needs } from '../support/paths';
import { describeWithFaceApi } from './face-api-descriptors';
import { openSet, pairwiseScore, split } from './lfw';
import {
  everyNth,
  expectBuiltIn,
  expectFewStrangersNamed,
  isWhole,
  lfwPhotos,
  matcherOf,
  report,
  subjectsOf,
} from './lfw-faces';
import { lfwAccuracy } from './lfw-pairs';

const LONG = { timeout: 1_800_000 };
const space = 'dlib-resnet';

const embed = () => subjectsOf(lfwPhotos(), DLIB).then((all) => ({ all, ...split(all) }));
let embedded: ReturnType<typeof embed> | undefined;
function lfw(context) {
  needs(context, 'data', 'slow');
  embedded ??= embed();
  return embedded;
}

test('98.4% of pairs or more are judged rightly', LONG, async (context) => {
  expect(report('pairs', lfwAccuracy((await lfw(context)).all))).toBeGreaterThanOrEqual(98.4);
});

test('the built-in thresholds are those that the held-out people give', LONG, async (context) => {
  const { calibration } = await lfw(context);
  expectBuiltIn(report('calibration', calibrate(calibration)));
});

test('P24: with 50 and 500 enrolled, about 1% of strangers get a name', LONG, async (context) => {
  const { scored: enrolled } = await lfw(context);
  for (const people of [50, 500]) {
    const figures = report(people, openSet(matcherOf(space), { enrolled, people, draws: isWhole ? 300 : 100 }));
    expect.soft(figures.strangersNamed).toBeLessThan(0.0125);
    expect.soft(figures.right).toBeGreaterThan(0.5);
  }
});

test.for(isWhole ? ['blurred', 'tiny', 'masked', 'eyes covered', 'dark'] : ['masked', 'dark'])(
  'F4: %s strangers get a name no more often',
  LONG,
  async (kind, context) => expectFewStrangersNamed((await lfw(context)).scored, DLIB, kind),
);

test('clustering reaches a pairwise F-score of 0.85', LONG, async (context) => {
  const { scored } = await lfw(context);
  expect(report('clustering', pairwiseScore(cluster(scored))).f).toBeGreaterThan(0.85);
});

test("face-api's own descriptor of a photo is all but ours", LONG, async (context) => {
  const { all } = await lfw(context);
  const theirs = await describeWithFaceApi(everyNth(all, 80));
  const ours = new Map(all.map(({ file, embedding }) => [file, embedding]));
  const cosines = theirs.map(({ file, embedding }) => similarity(embedding, ours.get(file))).sort((a, b) => a - b);
  expect(cosines.length).toBeGreaterThan(12);
  expect(report('face-api cosines', cosines)[cosines.length >> 1]).toBeGreaterThan(0.985);
});

test("face-api's own descriptors match our probes at our own thresholds", LONG, async (context) => {
  context.skip(!isWhole, 'takes minutes: run it with INFERLOOM_EVERY_PHOTO=1');
  const { calibration, scored: probes } = await lfw(context);
  const strangers = (await describeWithFaceApi(calibration)).flatMap(({ name, embedding }) =>
    calibration.filter((probe) => probe.name !== name).map((probe) => similarity(probe.embedding, embedding)),
  );
  const measured = report('face-api calibration', fitTail(Float32Array.from(strangers).sort()));
  expectBuiltIn({ space, ...measured });
  const oneEach = [...new Map(probes.map((face) => [face.name, face])).values()];
  const enrolled = await describeWithFaceApi(everyNth(oneEach, 3));
  for (const people of [50, 200]) {
    const figures = report(`face-api, ${people}`, openSet(matcherOf(space), { enrolled, probes, people, draws: 300 }));
    expect.soft(figures.strangersNamed).toBeLessThan(0.0125);
  }
});
