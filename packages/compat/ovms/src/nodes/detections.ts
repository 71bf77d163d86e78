import { clipBox } from '@inferloom/vision/boxes/box';
import type { Box } from '@inferloom/vision/pixels/image';
import type { Size } from '@inferloom/vision/raster/raster';
import { type Floats, floats } from './stock-node';

const ROW = 7;

/** What DetectionOutput gives: rows of image, label, score and two corners. */
export const DETECTIONS = floats(1, 1, null, ROW);

export interface Detection {
  label: number;
  score: number;
  /** As the detector gave them, in fractions of the image. */
  corners: number[];
  /** In pixels. It overlaps the image, and may reach outside it. */
  box: Box;
}

/** The rows of the first image that score enough, in their order. */
export function readDetections({ data }: Floats, picture: Size, threshold: number): Detection[] {
  const pixel = (share: number, length: number): number => Math.trunc(Math.fround(share * length));
  const found: Detection[] = [];
  for (let at = 0; at < data.length; at += ROW) {
    const [image = 0, label = 0, score = 0, ...corners] = data.subarray(at, at + ROW);
    if (Math.trunc(image) !== 0 || !(score >= Math.fround(threshold))) continue;
    const [x1 = 0, y1 = 0, x2 = 0, y2 = 0] = corners.map((share, i) =>
      pixel(share, i % 2 ? picture.height : picture.width),
    );
    const box = { x: Math.min(x1, x2), y: Math.min(y1, y2), width: Math.abs(x2 - x1), height: Math.abs(y2 - y1) };
    if (clipBox(box, picture)) found.push({ label: Math.trunc(label), score, corners, box });
  }
  return found;
}
