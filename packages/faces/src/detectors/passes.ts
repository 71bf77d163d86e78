// Merges the searches of one image at different rotations.
import { overlap } from '@inferloom/vision/boxes/box';
import { suppress } from '@inferloom/vision/boxes/suppress';
import { DOUBTFUL_BELOW, type FoundFace } from '../face';
import { rollOf } from '../view';
import type { Verdict } from './second-look';

/** A search of the image, turned so that faces that lean clockwise by so many quarter turns stand upright. */
export interface Pass {
  quarter: number;
  verdicts: Verdict[];
  /** In the image's own coordinates. */
  faces: FoundFace[];
  clear: FoundFace[];
}

/** Most images are the right way up, so another way must be better by this factor. */
const AS_GIVEN = 1.25;
const MAX_LEAN = Math.PI / 9;

export const quarterOf = ({ landmarks }: FoundFace): number => (Math.round(rollOf(landmarks) / (Math.PI / 2)) + 4) % 4;

/** The pass with the best upright faces. One good face outweighs several poor ones. */
export function mainPass(passes: Pass[]): Pass {
  const weightOf = ({ faces, quarter }: Pass): number =>
    faces
      .filter((face) => quarterOf(face) === quarter)
      .reduce((sum, { score }) => sum + Math.max(0, score - 0.5) ** 2, 0) * (quarter === 0 ? AS_GIVEN : 1);
  return passes.toSorted((a, b) => weightOf(b) - weightOf(a) || a.quarter - b.quarter)[0] as Pass;
}

export function mergePasses(main: Pass, passes: Pass[], maxOverlap: number): FoundFace[] {
  const isApartFrom = (others: FoundFace[]) => (face: FoundFace) =>
    others.every(({ box }) => overlap(box, face.box) <= maxOverlap);
  const isConfident = ({ score }: FoundFace): boolean => score >= DOUBTFUL_BELOW;
  const leans = ({ landmarks }: FoundFace): boolean =>
    Math.cos(rollOf(landmarks) - (main.quarter * Math.PI) / 2) < Math.cos(MAX_LEAN);
  const allClear = passes.flatMap(({ clear }) => clear);

  const addedBy = ({ faces, clear }: Pass): FoundFace[] => {
    // A face that stands upright in the main pass has its best landmarks there.
    const surely = clear.filter((face) => leans(face) || isApartFrom(main.clear)(face));
    // A wrong rotation finds only clutter, so a pass adds unclear faces only if one of its new ones is confident.
    const unclear = faces.filter(isApartFrom([...allClear, ...main.faces.filter(isConfident)]));
    return unclear.filter(isApartFrom(main.faces)).some(isConfident) ? [...surely, ...unclear] : surely;
  };
  // A turned face has a new box, which may be another candidate's.
  return suppress(
    passes.flatMap((pass) => (pass === main ? pass.faces : addedBy(pass))),
    { maxOverlap },
  );
}
