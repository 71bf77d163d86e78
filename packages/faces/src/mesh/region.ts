// The square of an image that the mesh's model looks at.
import { type Image, storageOf, toMemory } from '@inferloom/core';
import { centreOf } from '@inferloom/vision/boxes/box';
import type { Box } from '@inferloom/vision/pixels/image';
import { type Affine, applyAffine, type Point, warpImage } from '@inferloom/vision/pixels/warp';

export interface Region {
  centre: Point;
  side: number;
  /** Clockwise, in radians. */
  roll: number;
}

/** The model was trained on regions this many times the size of the mesh. */
const MARGIN = 1.5;
/** A detector's box takes in more of the forehead. These give about the same region from it, in units of its longer side. */
const FROM_BOX = { side: 1.32, down: 0.07 };
/** Where regions differ by less, a second pass brings the mesh no nearer to MediaPipe's. */
const ALIKE = { shift: 0.1, growth: 1.25, roll: 0.25 };
/** The outer corners of the eyes, in a mesh. */
const EYE_CORNERS = [33, 263];

const angleOf = ([from, to]: Point[]): number => (from && to ? Math.atan2(to.y - from.y, to.x - from.x) : 0);

/** From a detector's face, whose landmarks start with the eyes. */
export function regionOfFace(box: Box, landmarks: Point[]): Region {
  const [roll, size, { x, y }] = [angleOf(landmarks), Math.max(box.width, box.height), centreOf(box)];
  const centre = { x: x - FROM_BOX.down * size * Math.sin(roll), y: y + FROM_BOX.down * size * Math.cos(roll) };
  return { centre, side: FROM_BOX.side * size, roll };
}

export function regionOfMesh(mesh: Point[]): Region {
  const roll = angleOf(EYE_CORNERS.map((index) => mesh[index] as Point));
  const [cos, sin] = [Math.cos(roll), Math.sin(roll)];
  const [across, down] = [mesh.map(({ x, y }) => cos * x + sin * y), mesh.map(({ x, y }) => cos * y - sin * x)];
  const [left, top] = [Math.min(...across), Math.min(...down)];
  const box = { x: left, y: top, width: Math.max(...across) - left, height: Math.max(...down) - top };
  const centre = applyAffine([cos, -sin, 0, sin, cos, 0], centreOf(box));
  return { centre, side: MARGIN * Math.max(box.width, box.height), roll };
}

export function isAlike(a: Region, b: Region): boolean {
  const shift = Math.hypot(a.centre.x - b.centre.x, a.centre.y - b.centre.y) / b.side;
  const growth = Math.max(a.side / b.side, b.side / a.side);
  return shift < ALIKE.shift && growth < ALIKE.growth && Math.cos(a.roll - b.roll) > Math.cos(ALIKE.roll);
}

/** Maps a crop of so many pixels a side onto the region. */
export function transformOf({ centre: { x, y }, side, roll }: Region, pixels: number): Affine {
  const [cos, sin] = [side * Math.cos(roll), side * Math.sin(roll)];
  return [cos / pixels, -sin / pixels, x - (cos - sin) / 2, sin / pixels, cos / pixels, y - (sin + cos) / 2];
}

/** Uses the reduced JPEG if the region has at least the crop's resolution there, and else decodes the whole image. */
export async function cropRegion(image: Image, region: Region, pixels: number): Promise<Image> {
  const file = storageOf(image, 'file');
  const toSource = transformOf(region, pixels);
  if (!file || region.side < pixels * file.factor)
    return warpImage(file ? await toMemory(image) : image, toSource, pixels, pixels);
  const { reduced, factor } = file;
  const toReduced = toSource.map((value, at) => (at % 3 === 2 ? (value + 0.5) / factor - 0.5 : value / factor));
  return warpImage(reduced, toReduced as Affine, pixels, pixels);
}
