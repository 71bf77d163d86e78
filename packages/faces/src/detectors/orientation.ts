// Finds the faces of a picture that may be sideways or upside down. Some faces of such a picture are not even
// candidates, so once one proves to be turned, the whole picture is turned to suit it and searched again.
import type { Image, StreamContext } from '@inferloom/core';
import { overlap } from '@inferloom/vision/boxes/box';
import { suppress } from '@inferloom/vision/boxes/suppress';
import { shrinkImage } from '@inferloom/vision/pixels/image';
import { turnImage } from '@inferloom/vision/pixels/turn';
import { type FoundFace, moveFace, scaleFace } from '../face';
import { rollOf } from '../view';
import { type Look, scanCrops } from './crops';
import type { DetectOptions, Scan } from './detector';
import { finestLevel, searchPyramid } from './pyramid';
import { faceOf, isClear, review, type Verdict } from './second-look';

/** A second look can lift a candidate that falls this far short of `minScore`. */
const REACH = 0.15;
/** What a face must score in a small, turned copy of the picture for the whole to be searched that way up. */
const LEAST_HINT = 0.84;
/** That copy is a quarter as wide where that leaves this many pixels a side, and else half. */
const LEAST_SIDE = 120;
/** A stream with nobody in view tries it only so often. */
const FRAMES_BETWEEN_HINTS = 15;
const MOST_LEAN = Math.PI / 9;
const QUARTERS = [0, 1, 2, 3];

/** A search of the picture, turned so that faces that lean clockwise by so many quarter turns stand upright. */
interface Pass {
  quarter: number;
  verdicts: Verdict[];
  /** In the picture's own coordinates. */
  faces: FoundFace[];
  clear: FoundFace[];
}

const quarterOf = ({ landmarks }: FoundFace): number => (Math.round(rollOf(landmarks) / (Math.PI / 2)) + 4) % 4;

/** Which other way up a small copy of the picture shows a face best, if any does. */
async function hintedQuarter(level: Image, scan: Scan, tried: Pass): Promise<number[]> {
  const shortSide = Math.min(level.width, level.height);
  const small = shortSide < LEAST_SIDE ? level : shrinkImage(level, shortSide < 4 * LEAST_SIDE ? 2 : 4);
  let [best, least]: [number[], number] = [[], LEAST_HINT];
  for (const quarter of QUARTERS.filter((each) => each !== tried.quarter)) {
    const [face] = await scan(turnImage(small, quarter).image, least);
    if (face) [best, least] = [[quarter], face.score];
  }
  return best;
}

export async function searchAnyWayUp(
  picture: Image,
  scan: Scan,
  { minScore, maxOverlap, maxPixels }: DetectOptions,
  stream?: StreamContext,
): Promise<FoundFace[]> {
  const [level, scale] = finestLevel(picture, maxPixels);
  const least = Math.max(minScore - REACH, minScore / 2);

  async function search(quarter: number, earlier: Verdict[] = []): Promise<Pass> {
    const { image, toSource } = turnImage(level, quarter);
    const look: Look = (crops, zoom) => scanCrops(image, scan, crops, zoom);
    const candidates = await searchPyramid(image, maxOverlap, (each) => scan(each, least, maxOverlap));
    const verdicts = await review(candidates, look, minScore, earlier);
    const facesOf = (some: Verdict[]): FoundFace[] =>
      some.map((verdict) => (quarter ? moveFace(faceOf(verdict), toSource) : faceOf(verdict)));
    return { quarter, verdicts, faces: facesOf(verdicts), clear: facesOf(verdicts.filter(isClear)) };
  }

  async function quartersToTry(first: Pass): Promise<number[]> {
    const seen = [...new Set(first.clear.map(quarterOf))];
    // Faces that point several ways, as around a table, may point every way. A stream cannot pay for that on each frame.
    if (seen.length > 1) return stream ? [] : QUARTERS;
    const isDue = (stream?.frame ?? 0) % FRAMES_BETWEEN_HINTS === 0;
    return seen.length === 0 && isDue ? hintedQuarter(level, scan, first) : seen;
  }

  const memory = stream?.remember((): { last?: Pass } => ({}));
  const first = await search(memory?.last?.quarter ?? 0, memory?.last?.verdicts);
  const passes = [first];
  for (const quarter of await quartersToTry(first)) if (quarter !== first.quarter) passes.push(await search(quarter));

  const upright = ({ clear, quarter }: Pass): number => clear.filter((face) => quarterOf(face) === quarter).length;
  const main = passes.reduce((best, pass) => (upright(pass) > upright(best) ? pass : best));
  if (memory) memory.last = main;
  // A face that stands upright in the main pass has its best landmarks there.
  const adds = ({ box, landmarks }: FoundFace): boolean =>
    Math.cos(rollOf(landmarks) - (main.quarter * Math.PI) / 2) < Math.cos(MOST_LEAN) ||
    !main.clear.some((face) => overlap(box, face.box) > maxOverlap);
  const others = passes.flatMap((pass) => (pass === main ? [] : pass.clear.filter(adds)));
  const faces = [...main.faces, ...others].filter(({ score }) => score >= minScore);
  // A turned face has a new box, which may be another candidate's.
  return suppress(faces, { maxOverlap }).map((face) => scaleFace(face, scale));
}
