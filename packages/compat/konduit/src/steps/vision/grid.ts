import { failure, type Image } from '@inferloom/core';
import type { Paint } from '@inferloom/vision/draw/shapes';
import { type Box, cropImage } from '@inferloom/vision/pixels/image';
import type { Point } from '@inferloom/vision/pixels/warp';
import type { Quadrilateral } from '@inferloom/vision/raster/warp';
import { byCorners } from '../../shapes';
import { CROP_GRID, DRAW_GRID, type GRID, type Settings } from '../../vision-keys';
import { boxWithin, checkTotalSize, pointWithin, toAspect } from './geometry';
import { line, paintStrokes } from './strokes';
import { type Data, dataStep, findKey, imageAt, listAt, withOthers } from './values';

export function quadrilateralAt(data: Data, key: string): Quadrilateral {
  const points = listAt(data, key, 'point');
  if (points.length === 4) return points as Quadrilateral;
  const remedy = 'Send four: top left, top right, bottom left and bottom right.';
  throw failure('invalid-input', `"${key}" has ${points.length} points.`, remedy);
}

const between = (from: Point, to: Point, share: number): Point =>
  pointWithin({ x: share, y: share }, { ...from, width: to.x - from.x, height: to.y - from.y });

/** The image, and where in it the grid's lines cross. */
function readGrid(data: Data, { imageName, points, pointsName, gridX, gridY, coordsArePixels }: Settings<typeof GRID>) {
  const key = findKey(data, 'image', 'imageName', imageName);
  const image = imageAt(data, key);
  const given = points
    ? quadrilateralAt({ points }, 'points')
    : quadrilateralAt(data, findKey(data, 'point', 'pointsName', pointsName));
  const [first, right, below, last] = given.map((point) =>
    coordsArePixels ? point : pointWithin(point, image),
  ) as Quadrilateral;
  const crossing = (column: number, row: number): Point =>
    between(between(first, below, row / gridY), between(right, last, row / gridY), column / gridX);
  return { key, image, crossing };
}

export function boundsOf(points: Point[]): Box {
  const [across, down] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [x, y] = [Math.min(...across), Math.min(...down)];
  return { x, y, width: Math.max(...across) - x, height: Math.max(...down) - y };
}

/** As in Konduit, the length is in whole pixels, and the start is not. */
function clipSpan(start: number, length: number, limit: number): [start: number, length: number] {
  const [first, rest] = start < 0 ? [0, Math.trunc(length + start)] : [start, length];
  return [first, first + rest > limit ? limit - Math.trunc(first) : rest];
}

function cellOf(corners: Point[], image: Image, aspectRatio: number | undefined): Box {
  const bounds = boundsOf(corners);
  const whole = { ...bounds, width: Math.trunc(bounds.width), height: Math.trunc(bounds.height) };
  const box = toAspect(whole, aspectRatio, Math.trunc);
  const [[x, width], [y, height]] = [
    clipSpan(box.x, box.width, image.width),
    clipSpan(box.y, box.height, image.height),
  ];
  if (width > 0 && height > 0) return { x, y, width, height };
  const reason = 'A cell of the grid has no whole pixel of the picture in it.';
  throw failure('invalid-input', reason, 'Check the corners, and "coordsArePixels".');
}

export const cropGrid = dataStep('cropGrid', "Cuts out a grid's cells, row by row.", CROP_GRID, (data, settings) => {
  const { gridX, gridY, boundingBoxName } = settings;
  const { image, crossing } = readGrid(data, settings);
  const cells = Array.from({ length: gridX * gridY }, (_, index) => {
    const [column, row] = [index % gridX, Math.floor(index / gridX)];
    const corners = [0, 1].flatMap((down) => [crossing(column, row + down), crossing(column + 1, row + down)]);
    return cellOf(corners, image, settings.aspectRatio);
  });
  checkTotalSize(cells);
  const crops = cells.map((cell) => cropImage(image, { ...cell, x: Math.trunc(cell.x), y: Math.trunc(cell.y) }));
  const boxes = cells.map((cell) => byCorners(boxWithin(cell, { width: 1 / image.width, height: 1 / image.height })));
  const results = { [settings.outputName]: crops, ...(boundingBoxName && { [boundingBoxName]: boxes }) };
  return withOthers(results, data, settings.keepOtherFields);
});

export const drawGrid = (paint: Paint) =>
  dataStep('drawGrid', 'Draws a grid on a picture.', DRAW_GRID, async (data, settings) => {
    const {
      gridX,
      gridY,
      borderColor,
      borderThickness,
      gridColor = borderColor,
      gridThickness = borderThickness,
    } = settings;
    const { key, image, crossing } = readGrid(data, settings);
    const down = Array.from({ length: gridX + 1 }, (_, x) => [crossing(x, 0), crossing(x, gridY)] as const);
    const across = Array.from({ length: gridY + 1 }, (_, y) => [crossing(0, y), crossing(gridX, y)] as const);
    const inner = [...down.slice(1, -1), ...across.slice(1, -1)];
    const border = [down, across].flatMap((lines) => lines.filter((_, index) => index % (lines.length - 1) === 0));
    const strokes = [
      ...border.map((ends) => line(...ends, borderColor, borderThickness)),
      ...inner.map((ends) => line(...ends, gridColor, gridThickness)),
    ];
    return { ...data, [key]: await paintStrokes(paint, image, strokes) };
  });
