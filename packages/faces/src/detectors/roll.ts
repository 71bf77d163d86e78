// Finds how far a face leans. YuNet's landmarks lean much less than a tilted face does, and show a sideways face as
// upright, so the roll is found by scoring rotated crops.
import type { FoundFace } from '../face';
import { rollOf } from '../view';
import { CLOSE, type Crop, FAR, type ScanCrops } from './crops';

/** A face as detected in a rotated crop, and the roll for its next crop. */
export interface Turned {
  face: FoundFace;
  roll: number;
}

/** A candidate, and what an upright crop of it scored. */
interface Unclear {
  candidate: FoundFace;
  second: number;
}

const inTenths = (tenths: number[]): number[] => tenths.map((tenth) => (tenth * Math.PI) / 5);
const EVERY_ROLL = inTenths([1, 2, 3, 4, 5, 6, 7, 8, 9]);
/** A sideways face never scores this much, so such a candidate is at most tilted or upside down. */
const [NOT_SIDEWAYS, LIKELY_ROLLS] = [0.89, inTenths([1, 5, 9])];
/** A turned crop must score this much, and beat the upright one by the margin. */
const [MIN_SCORE, MARGIN] = [0.85, 0.01];
const MIN_TO_FOLLOW = 0.8;
/** Landmarks show about half of the roll that is left in a crop. */
const GAIN = 1.6;

function turnedBy({ roll }: Crop, face: FoundFace | undefined): Turned | undefined {
  if (!face || face.score < MIN_TO_FOLLOW) return undefined;
  const left = rollOf(face.landmarks) - roll;
  return { face, roll: roll + GAIN * Math.atan2(Math.sin(left), Math.cos(left)) };
}

/** The face in each crop, with landmarks that are good enough to align it by. */
export async function followRolls(crops: Crop[], rescan: ScanCrops): Promise<(Turned | undefined)[]> {
  return (await rescan(crops, CLOSE)).map((face, index) => turnedBy(crops[index] as Crop, face));
}

/** For each candidate, the best face among its rotated crops, if one beats the upright crop. */
export async function findRolls(candidates: Unclear[], rescan: ScanCrops): Promise<(Turned | undefined)[]> {
  const tries = candidates.flatMap(({ candidate: { box, score }, second }, index) =>
    (score >= NOT_SIDEWAYS ? LIKELY_ROLLS : EVERY_ROLL).map((roll) => ({ box, roll, second, index })),
  );
  const found: (Turned | undefined)[] = candidates.map(() => undefined);
  for (const [at, face] of (await rescan(tries, FAR)).entries()) {
    const { second, index, ...crop } = tries[at] as (typeof tries)[number];
    const least = found[index]?.face.score ?? Math.max(MIN_SCORE, second + MARGIN);
    if (face && face.score >= least) found[index] = turnedBy(crop, face);
  }
  for (let round = 0; round < 2; round++) {
    const crops = found.flatMap((turned, index) => (turned ? { box: turned.face.box, roll: turned.roll, index } : []));
    const closer = await followRolls(crops, rescan);
    for (const [at, { index }] of crops.entries()) found[index] = closer[at] ?? found[index];
  }
  return found;
}
