// YuNet gives a dog, a bundle of cables and an upside-down face scores of up to 0.9, and the last wrong landmarks.
// A second look at a crop tells them from upright faces. docs/reference/accuracy.md has the measurements.
import { overlap } from '@inferloom/vision/boxes/box';
import { DOUBTFUL_BELOW, type FoundFace } from '../face';
import { faceSize } from '../view';
import { FAR, NEAR, type ScanCrops, type Zoom } from './crops';
import { findRolls, followRolls, type Turned } from './roll';

/** Only an upright human face reaches the first score in the first pass, or the second as the mean of both passes. */
const [SURE, SURE_OF_TWO] = [0.92, 0.895];
/** A low `minScore` lets through thousands that score less, and a second look would not rescue them. */
const FAINT = 0.4;
/** A crowd has many smaller faces, which are too small to name. */
const MIN_SIZE_TO_TURN = 24;
/** A face that only the near crop confirms may be an animal's. */
const MAX_BY_NEAR = DOUBTFUL_BELOW - 0.05;
/** In a stream, a verdict is reused while the candidate stays in place with much the same score. */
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

const fromFirstPass = (candidate: FoundFace): Verdict => ({
  candidate,
  first: candidate.score,
  second: candidate.score,
  age: 0,
});

function carriedOver(candidate: FoundFace, earlier: Verdict[]): Verdict | undefined {
  if (candidate.score >= SURE || candidate.score < FAINT) return fromFirstPass(candidate);
  const last = earlier.find((each) => overlap(each.candidate.box, candidate.box) > SAME_PLACE);
  const stands = last && last.age < VERDICT_FRAMES && Math.abs(last.first - candidate.score) < SAME_SCORE;
  return stands ? { ...last, candidate, age: last.age + 1 } : undefined;
}

async function scanUpright(verdicts: Verdict[], rescan: ScanCrops, zoom: Zoom): Promise<void> {
  const crops = verdicts.map(({ candidate }) => ({ box: candidate.box, roll: 0 }));
  const seen = await rescan(crops, zoom);
  for (const [index, verdict] of verdicts.entries()) verdict.second = seen[index]?.score ?? 0;
}

/** A verdict on each candidate. `earlier` are those of a stream's last frame. */
export async function verify(
  candidates: FoundFace[],
  rescan: ScanCrops,
  minScore: number,
  earlier: Verdict[],
): Promise<Verdict[]> {
  const carried = candidates.map((candidate) => carriedOver(candidate, earlier));
  const known = carried.filter((verdict) => verdict !== undefined);
  const fresh = candidates.filter((_, index) => !carried[index]).map(fromFirstPass);

  await scanUpright(fresh, rescan, FAR);
  const unclear = fresh.filter((each) => !isClear(each) && faceSize(each.candidate.box) >= MIN_SIZE_TO_TURN);
  for (const [index, turned] of (await findRolls(unclear, rescan)).entries())
    (unclear[index] as Verdict).turned = turned;

  // A turned face's landmarks come only from a crop, so it takes one on every frame.
  const tracked = known.filter(({ turned }) => turned);
  const crops = tracked.map(({ candidate, turned }) => ({ box: candidate.box, roll: turned?.roll ?? 0 }));
  for (const [index, turned] of (await followRolls(crops, rescan)).entries())
    Object.assign(tracked[index] as Verdict, turned ? { turned } : { turned, second: 0, age: VERDICT_FRAMES });

  const failing = minScore > MAX_BY_NEAR ? [] : fresh.filter((verdict) => faceOf(verdict).score < minScore);
  await scanUpright(failing, rescan, NEAR);
  for (const verdict of failing) verdict.second = Math.min(verdict.second, 2 * MAX_BY_NEAR - verdict.first);
  return [...known, ...fresh];
}
