import { blank, type Raster } from './raster';

/** Turns a raster anticlockwise about its middle pixel, as OpenCV's `warpAffine` does: bilinear, and black outside. */
export function rotate(from: Raster, radians: number): Raster {
  const { width, height, channels, data } = from;
  const to = blank(from, channels);
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)];
  const [middleX, middleY] = [width >> 1, height >> 1];
  const sample = (x: number, y: number, channel: number): number =>
    x < 0 || y < 0 || x >= width || y >= height
      ? 0
      : (data[from.start + x * from.column + y * from.row + channel * from.plane] as number);

  for (let y = 0, write = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const sourceX = middleX + cos * (x - middleX) - sin * (y - middleY);
      const sourceY = middleY + sin * (x - middleX) + cos * (y - middleY);
      const left = Math.floor(sourceX);
      const top = Math.floor(sourceY);
      const u = sourceX - left;
      const v = sourceY - top;
      for (let channel = 0; channel < channels; channel++) {
        const upper = sample(left, top, channel) * (1 - u) + sample(left + 1, top, channel) * u;
        const lower = sample(left, top + 1, channel) * (1 - u) + sample(left + 1, top + 1, channel) * u;
        to.data[write++] = upper * (1 - v) + lower * v;
      }
    }
  }
  return to;
}
