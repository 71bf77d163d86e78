import { type Image, storageOf } from '@inferloom/core';
import { overlap, sharedArea } from '@inferloom/vision/boxes/box';
import { halveImage, shrinkImage } from '@inferloom/vision/pixels/image';
import { type FoundFace, scaleFace } from '../face';

/** YuNet was trained on faces of up to about this many pixels. Past it, boxes shrink and then vanish. */
const LARGEST_FACE = 300;
/** Each level is a quarter as wide as the last, so all the coarser ones together add a fifteenth to the work. */
const LEVEL_STEP = 4;

const sideOf = ({ box }: FoundFace): number => Math.max(box.width, box.height);

/** How many of the image's pixels, along each side, make one of the finest level. */
export function finestScale({ width, height }: Pick<Image, 'width' | 'height'>, maxPixels: number): number {
  let scale = 1;
  while (Math.floor(width / scale) * Math.floor(height / scale) > maxPixels && Math.min(width, height) >= 2 * scale)
    scale *= 2;
  return scale;
}

/** The image halved until it has at most `maxPixels`, and by how much. */
export function finestLevel(image: Image, maxPixels: number): [level: Image, scale: number] {
  let { reduced: level, factor: scale } = storageOf(image, 'file') ?? { reduced: image, factor: 1 };
  while (scale < finestScale(image, maxPixels)) [level, scale] = [halveImage(level), scale * 2];
  return [level, scale];
}

/**
 * Finds faces of every size with a detector that has a limited range. Each coarser level contributes only faces
 * that are too large for the level before.
 */
export async function searchPyramid(
  image: Image,
  maxOverlap: number,
  detect: (level: Image) => Promise<FoundFace[]>,
): Promise<FoundFace[]> {
  const shortSide = ({ width, height }: Image): number => Math.min(width, height);
  let [level, scale] = [image, 1];
  const search = async (): Promise<FoundFace[]> => (await detect(level)).map((face) => scaleFace(face, scale));

  let faces = await search();
  while (shortSide(level) > LARGEST_FACE * 0.75) {
    const limit = LARGEST_FACE * scale;
    [level, scale] = [shrinkImage(level, LEVEL_STEP), scale * LEVEL_STEP];
    faces = mergeLevels(faces, await search(), limit, maxOverlap);
  }
  return faces;
}

/** `limit` is the largest face that the finer level sees well. */
function mergeLevels(fine: FoundFace[], coarse: FoundFace[], limit: number, maxOverlap: number): FoundFace[] {
  let merged = fine;
  for (const face of coarse.filter((each) => sideOf(each) > limit / 2)) {
    const isSame = (other: FoundFace): boolean => overlap(face.box, other.box) > maxOverlap;
    const duplicate = merged.find(isSame);
    // The finer level's box is the better one for a face that it sees well, unless it barely saw it.
    if (duplicate && duplicate.score > face.score + (sideOf(face) <= limit ? -0.2 : 0.1)) continue;
    // Close up, the finer level takes parts of a large face for faces.
    const isPart = ({ box, score }: FoundFace): boolean =>
      score < face.score && sharedArea(face.box, box) > 0.8 * box.width * box.height;
    merged = [...merged.filter((other) => !isSame(other) && !isPart(other)), face];
  }
  return merged;
}
