// Runs the detector again, on small crops around its candidates.
import type { Image } from '@inferloom/core';
import { centreOf, meanSide } from '@inferloom/vision/boxes/box';
import type { Box } from '@inferloom/vision/pixels/image';
import { type Affine, warpTiles } from '@inferloom/vision/pixels/warp';
import { type FoundFace, moveFace } from '../face';
import type { Scan } from './detector';

/** The side of a crop and of the face in it, in pixels. */
export interface Zoom {
  side: number;
  face: number;
}

/** A person still scores about 0.9 at this size, where animals and clutter fall far. It costs 1.3% of a 640×480 frame. */
export const FAR: Zoom = { side: 64, face: 32 };
/** Scores blurred and partly hidden faces higher. */
export const NEAR: Zoom = { side: 96, face: 44 };
/** Large enough for good landmarks. */
export const CLOSE: Zoom = { side: 128, face: 72 };

/** A crop to take: around this box, and turned so that a face with this roll, in radians, stands upright. */
export interface Crop {
  box: Box;
  roll: number;
}

/** For each crop, the face in its middle if there is one, in the image's coordinates. */
export type ScanCrops = (crops: Crop[], zoom: Zoom) => Promise<(FoundFace | undefined)[]>;

/** Crops go through the model stacked into one image, since a call costs as much as a crop. */
const CROPS_A_CALL = 12;
const MIN_SCORE = 0.1;

/** Mirrored, so that the model does not just repeat its first answer. */
function toSource({ box, roll }: Crop, { side, face }: Zoom): Affine {
  const [scale, { x, y }] = [meanSide(box) / face, centreOf(box)];
  const [cos, sin] = [scale * Math.cos(roll), scale * Math.sin(roll)];
  return [-cos, -sin, x + ((cos + sin) * side) / 2, -sin, cos, y + ((sin - cos) * side) / 2];
}

export const cropScanner =
  (image: Image, scan: Scan): ScanCrops =>
  async (crops, zoom) => {
    const { side, face } = zoom;
    const faces: (FoundFace | undefined)[] = [];
    for (let first = 0; first < crops.length; first += CROPS_A_CALL) {
      const transforms = crops.slice(first, first + CROPS_A_CALL).map((crop) => toSource(crop, zoom));
      const found = await scan(warpTiles(image, transforms, side, side), MIN_SCORE);
      for (const [index, [a, b, c, d, e, f]] of transforms.entries()) {
        const top = index * side;
        const own = found.find(({ box }) => {
          const [{ x, y }, growth] = [centreOf(box), meanSide(box) / face];
          return Math.hypot(x - side / 2, y - top - side / 2) < 0.4 * face && growth > 0.55 && growth < 1.8;
        });
        faces.push(own && moveFace(own, [a, b, c - b * top, d, e, f - e * top]));
      }
    }
    return faces;
  };
