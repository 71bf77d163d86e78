// YuNet gives a dog, a bundle of cables and an upside-down face scores of up to 0.9, and the last wrong landmarks.
// A second look at a crop tells them from upright faces. docs/reference/accuracy.md has the measurements.
import { overlap } from '@inferloom/vision/boxes/box';
import { DOUBTFUL_BELOW, type FoundFace } from '../face';
import { faceSize } from '../view';
import { FAR, type Look, NEAR, type Zoom } from './crops';
import { findRolls, followRolls, type Turned } from './roll';

/** Only an upright person scores this much at first sight, or the next on average over two. */
const [SURE, SURE_OF_TWO] = [0.92, 0.895];
/** A low `minScore` lets through thousands that score less, and no look would make much of them. */
const FAINT = 0.4;
/** A crowd has many smaller faces, which are too small to name. */
const LEAST_SIZE_TO_TURN = 24;
/** A face that only the near crop confirms may be an animal's. */
const MOST_BY_NEAR = DOUBTFUL_BELOW - 0.05;
/** In a stream, a verdict stands while the candidate stays in place with much the same score. */
const [SAME_PLACE, SAME_SCORE, VERDICT_FRAMES] = [0.5, 0.04, 30];

export interface Verdict {
  candidate: FoundFace;
  /** The candidate's score when the verdict was reached, and the upright crop's. */
  first: number;
  second: number;
  /** Set when the face is not upright. */
  turned?: Turned;
  /** How many frames it has been carried over. */
  age: number;
}

const scoreOf = ({ first, second }: Verdict): number => (first + second) / 2;

export const faceOf = (verdict: Verdict): FoundFace =>
  verdict.turned?.face ?? { ...verdict.candidate, score: scoreOf(verdict) };

/** It is surely a person, and its landmarks are right. */
export const isClear = (verdict: Verdict): boolean => Boolean(verdict.turned) || scoreOf(verdict) >= SURE_OF_TWO;

const atFirstSight = (candidate: FoundFace): Verdict => ({
  candidate,
  first: candidate.score,
  second: candidate.score,
  age: 0,
});

function carriedOver(candidate: FoundFace, earlier: Verdict[]): Verdict | undefined {
  if (candidate.score >= SURE || candidate.score < FAINT) return atFirstSight(candidate);
  const last = earlier.find((each) => overlap(each.candidate.box, candidate.box) > SAME_PLACE);
  const stands = last && last.age < VERDICT_FRAMES && Math.abs(last.first - candidate.score) < SAME_SCORE;
  return stands ? { ...last, candidate, age: last.age + 1 } : undefined;
}

async function lookUpright(verdicts: Verdict[], look: Look, zoom: Zoom): Promise<void> {
  const crops = verdicts.map(({ candidate }) => ({ box: candidate.box, roll: 0 }));
  const seen = await look(crops, zoom);
  for (const [index, verdict] of verdicts.entries()) verdict.second = seen[index]?.score ?? 0;
}

/** A verdict on each candidate. `earlier` are those of a stream's last frame. */
export async function review(
  candidates: FoundFace[],
  look: Look,
  minScore: number,
  earlier: Verdict[],
): Promise<Verdict[]> {
  const carried = candidates.map((candidate) => carriedOver(candidate, earlier));
  const known = carried.filter((verdict) => verdict !== undefined);
  const fresh = candidates.filter((_, index) => !carried[index]).map(atFirstSight);

  await lookUpright(fresh, look, FAR);
  const unclear = fresh.filter((each) => !isClear(each) && faceSize(each.candidate.box) >= LEAST_SIZE_TO_TURN);
  for (const [index, turned] of (await findRolls(unclear, look)).entries()) (unclear[index] as Verdict).turned = turned;

  // A turned face's landmarks come only from a crop, so it takes one on every frame.
  const tracked = known.filter(({ turned }) => turned);
  const crops = tracked.map(({ candidate, turned }) => ({ box: candidate.box, roll: turned?.roll ?? 0 }));
  for (const [index, turned] of (await followRolls(crops, look)).entries())
    Object.assign(tracked[index] as Verdict, turned ? { turned } : { turned, second: 0, age: VERDICT_FRAMES });

  const failing = minScore > MOST_BY_NEAR ? [] : fresh.filter((verdict) => faceOf(verdict).score < minScore);
  await lookUpright(failing, look, NEAR);
  for (const verdict of failing) verdict.second = Math.min(verdict.second, 2 * MOST_BY_NEAR - verdict.first);
  return [...known, ...fresh];
}
