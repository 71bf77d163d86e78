// Finds the faces of an image that may be sideways or upside down. Some faces of such an image are not even
// candidates, so once one proves to be turned, the whole image is turned to suit it and searched again.
import type { Image, StreamContext } from '@inferloom/core';
import { shrinkImage } from '@inferloom/vision/pixels/image';
import { turnImage } from '@inferloom/vision/pixels/turn';
import { DOUBTFUL_BELOW, type FoundFace, moveFace, scaleFace } from '../face';
import { cropScanner } from './crops';
import type { DetectOptions, Scan } from './detector';
import { mainPass, mergePasses, type Pass, quarterOf } from './passes';
import { finestLevel, searchPyramid } from './pyramid';
import { faceOf, isClear, type Verdict, verify } from './second-look';

/** Candidates that score up to this much below `minScore` still get a second look. */
const REACH = 0.15;
/** The rotated copies that suggest an orientation are full size up to the first number of pixels, and halved up to the second. */
const [WHOLE_PIXELS, HALVED_PIXELS] = [80_000, 1_000_000];
/** A face that scores this much upright, and no better turned, settles which way up the image is. */
const SETTLED = 0.85;
/** A stream with nobody in view tries the other orientations only this often. */
const FRAMES_BETWEEN_GUESSES = 15;
const QUARTERS = [0, 1, 2, 3];

/** The untried rotation at which a small copy of the image has the best face, if that beats all faces so far. */
async function guessQuarter(level: Image, scan: Scan, tried: Pass[]): Promise<number[]> {
  const { width, height } = level;
  const isSmall = width * height <= WHOLE_PIXELS || Math.min(width, height) < 32;
  const small = isSmall ? level : shrinkImage(level, width * height <= HALVED_PIXELS ? 2 : 4);
  let least = tried.flatMap(({ faces }) => faces).reduce((most, { score }) => Math.max(most, score), DOUBTFUL_BELOW);
  if (least >= SETTLED) return [];
  let best: number[] = [];
  for (const quarter of QUARTERS.filter((each) => tried.every((pass) => pass.quarter !== each))) {
    const [face] = await scan(turnImage(small, quarter).image, least);
    if (face) [best, least] = [[quarter], face.score];
  }
  return best;
}

export async function searchAnyWayUp(
  original: Image,
  scan: Scan,
  { minScore, maxOverlap, maxPixels }: DetectOptions,
  stream?: StreamContext,
): Promise<FoundFace[]> {
  const [level, scale] = finestLevel(original, maxPixels);
  const least = Math.max(minScore - REACH, minScore / 2);
  const memory = stream?.remember(() => ({ quarter: 0, passes: [] as Pass[] }));
  const passes: Pass[] = [];

  async function search(quarter: number): Promise<void> {
    if (passes.some((pass) => pass.quarter === quarter)) return;
    const { image, toSource } = turnImage(level, quarter);
    const candidates = await searchPyramid(image, maxOverlap, (each) => scan(each, least, maxOverlap));
    const earlier = memory?.passes.find((pass) => pass.quarter === quarter)?.verdicts ?? [];
    const verdicts = await verify(candidates, cropScanner(image, scan), minScore, earlier);
    const facesOf = (some: Verdict[]): FoundFace[] =>
      some
        .map((verdict) => (quarter ? moveFace(faceOf(verdict), toSource) : faceOf(verdict)))
        .filter(({ score }) => score >= minScore);
    passes.push({ quarter, verdicts, faces: facesOf(verdicts), clear: facesOf(verdicts.filter(isClear)) });
  }

  async function quartersToTry(): Promise<number[]> {
    const seen = [...new Set(passes.flatMap(({ clear }) => clear.map(quarterOf)))];
    // Faces that point several ways, as around a table, may point every way. That is too slow for each frame of a stream.
    if (seen.length > 1) return stream ? [] : QUARTERS;
    const isDue = (stream?.frame ?? 0) % FRAMES_BETWEEN_GUESSES === 0;
    return seen.length === 0 && isDue ? guessQuarter(level, scan, passes) : seen;
  }

  await search(memory?.quarter ?? 0);
  // The camera may have been turned back.
  if (passes[0]?.clear.length === 0) await search(0);
  for (const quarter of await quartersToTry()) await search(quarter);

  const main = mainPass(passes);
  if (memory) Object.assign(memory, { quarter: main.quarter, passes });
  return mergePasses(main, passes, maxOverlap).map((face) => scaleFace(face, scale));
}
