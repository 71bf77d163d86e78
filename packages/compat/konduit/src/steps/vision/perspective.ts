import { failure, type Image, quoted } from '@inferloom/core';
import { centreOf } from '@inferloom/vision/boxes/box';
import type { Point } from '@inferloom/vision/pixels/warp';
import { asBgr, type Size } from '@inferloom/vision/raster/raster';
import { cornersOf, homography, project, projectPoint, type Quadrilateral } from '@inferloom/vision/raster/warp';
import { byCentre, writePoint } from '../../shapes';
import { PERSPECTIVE, type Settings } from '../../vision-keys';
import { blackImage, checkTotalSize, wholeSide } from './geometry';
import { boundsOf, quadrilateralAt } from './grid';
import { type Data, dataStep, keysOfTypes, listAt, shapedLike, typeOf, withOthers } from './values';

/** Konduit's limit. What lies beyond it is cut off. */
const MAX_SIDE = 4096;

const shifted = (corners: Quadrilateral, by: Point): Quadrilateral =>
  corners.map(({ x, y }) => ({ x: x + by.x, y: y + by.y })) as Quadrilateral;

/** Konduit's rule, which takes the width from the upright edges and the height from the level ones. */
function rectangleFor([first, right, below, last]: Quadrilateral): Quadrilateral {
  const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);
  const width = Math.max(distance(first, below), distance(right, last));
  const height = Math.max(distance(first, right), distance(below, last));
  const origin = (start: number, length: number): number => (start <= length / 2 ? start : length - start);
  return shifted(cornersOf({ width, height }), { x: origin(first.x, width), y: origin(first.y, height) });
}

function cornersFrom(data: Data, fixed: unknown[] | undefined, key: string | undefined): Quadrilateral | undefined {
  if (!fixed && !key) return undefined;
  const corners = key ? quadrilateralAt(data, key) : quadrilateralAt({ fixed }, 'fixed');
  const areas = corners.map((_, left) => {
    const [a, b, c] = corners.toSpliced(left, 1) as [Point, Point, Point];
    return (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
  });
  if (!areas.includes(0)) return corners;
  throw failure('invalid-input', 'Three of the four corners are on one line.', 'Give the corners of a quadrilateral.');
}

/** With a reference size, the target moves so that all of that area lands at positive coordinates. */
function readCorners(
  data: Data,
  settings: Settings<typeof PERSPECTIVE>,
): [source: Quadrilateral, target: Quadrilateral] {
  const { referenceImage, referenceWidth: width, referenceHeight: height } = settings;
  const source = cornersFrom(data, settings.sourcePoints, settings.sourcePointsName);
  if (!source) throw failure('invalid-config', 'There are no corners.', 'Set "sourcePoints" or "sourcePointsName".');
  const target = cornersFrom(data, settings.targetPoints, settings.targetPointsName) ?? rectangleFor(source);
  const [reference] = referenceImage
    ? listAt(data, referenceImage, 'image')
    : width && height
      ? [{ width, height }]
      : [];
  if (referenceImage && !reference) throw failure('invalid-input', `"${referenceImage}" is empty.`, 'Send a picture.');
  if (!reference) return [source, target];
  const { x, y } = boundsOf(cornersOf(reference).map((corner) => projectPoint(corner, homography(source, target))));
  return [source, shifted(target, { x: -x, y: -y })];
}

export const perspective = dataStep(
  'perspective',
  'Projects pictures, points and the centres of boxes.',
  PERSPECTIVE,
  (data, settings) => {
    const { inputNames, outputNames, sourcePointsName, targetPointsName } = settings;
    const [source, target] = readCorners(data, settings);
    const [forward, backward] = [homography(source, target), homography(target, source)];
    const isCorners = (key: string): boolean => key === sourcePointsName || key === targetPointsName;
    const keys = inputNames?.length
      ? inputNames
      : keysOfTypes(data, 'image', 'box', 'point').filter((key) => !isCorners(key));
    const names = outputNames?.length ? outputNames : keys;
    if (keys.length === 0 || names.length !== keys.length) {
      const reason = `The values to transform are ${quoted(keys) || 'none'}.`;
      throw failure('invalid-input', reason, 'Send pictures, boxes or points: one for each of any "outputNames".');
    }

    const sizeFor = (image: Image): Size => {
      const bounds = boundsOf(cornersOf(image).map((corner) => projectPoint(corner, forward)));
      const side = (length: number): number => (length < MAX_SIDE ? wholeSide(length) : MAX_SIDE);
      return { width: side(bounds.width), height: side(bounds.height) };
    };
    const imageKeys = keys.filter((key) => typeOf(data[key]) === 'image');
    checkTotalSize(imageKeys.flatMap((key) => listAt(data, key, 'image').map(sizeFor)));
    const warp = (image: Image): Image => {
      const result = blackImage(sizeFor(image));
      project(asBgr(image), backward, asBgr(result));
      return result;
    };
    const transform = (key: string): unknown[] => {
      if (imageKeys.includes(key)) return listAt(data, key, 'image').map(warp);
      if (typeOf(data[key]) === 'point')
        return listAt(data, key, 'point').map((point) => writePoint({ ...point, ...projectPoint(point, forward) }));
      return listAt(data, key, 'box').map((box) => {
        const { x, y } = projectPoint(centreOf(box), forward);
        return byCentre({ ...box, x: x - box.width / 2, y: y - box.height / 2 });
      });
    };
    const results = keys.map((key, index) => [names[index], shapedLike(data[key], transform(key))]);
    return withOthers(Object.fromEntries(results), data, settings.keepOtherFields);
  },
);
