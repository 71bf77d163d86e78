// Colour spaces as OpenCV has them for floats, from and to BGR. So chroma is around 0.5, and a hue is in degrees.
import { blank, copy, type Raster } from './raster';

type Triple = [number, number, number];

const eachPixel =
  (convert: (first: number, second: number, third: number) => Triple) =>
  (from: Raster): Raster => {
    const to = blank(from, 3);
    copy(from, to);
    const { data } = to;
    for (let at = 0; at < data.length; at += 3)
      [data[at], data[at + 1], data[at + 2]] = convert(
        data[at] as number,
        data[at + 1] as number,
        data[at + 2] as number,
      );
    return to;
  };

const lumaOf = (b: number, g: number, r: number): number => 0.114 * b + 0.587 * g + 0.299 * r;

export const toXyz = eachPixel((b, g, r) => [
  0.412453 * r + 0.35758 * g + 0.180423 * b,
  0.212671 * r + 0.71516 * g + 0.072169 * b,
  0.019334 * r + 0.119193 * g + 0.950227 * b,
]);

export const fromXyz = eachPixel((x, y, z) => [
  0.055648 * x - 0.204043 * y + 1.057311 * z,
  -0.969256 * x + 1.875991 * y + 0.041556 * z,
  3.240479 * x - 1.53715 * y - 0.498535 * z,
]);

export const toYCrCb = eachPixel((b, g, r) => {
  const y = lumaOf(b, g, r);
  return [y, (r - y) * 0.713 + 0.5, (b - y) * 0.564 + 0.5];
});

export const fromYCrCb = eachPixel((y, cr, cb) => [
  y + 1.773 * (cb - 0.5),
  y - 0.714 * (cr - 0.5) - 0.344 * (cb - 0.5),
  y + 1.403 * (cr - 0.5),
]);

export const toYuv = eachPixel((b, g, r) => {
  const y = lumaOf(b, g, r);
  return [y, (b - y) * 0.492 + 0.5, (r - y) * 0.877 + 0.5];
});

export const fromYuv = eachPixel((y, u, v) => [
  y + 2.032 * (u - 0.5),
  y - 0.395 * (u - 0.5) - 0.581 * (v - 0.5),
  y + 1.14 * (v - 0.5),
]);

export const toHsv = eachPixel((b, g, r) => {
  const value = Math.max(b, g, r);
  const range = value - Math.min(b, g, r);
  if (range === 0) return [0, 0, value];
  const sixths = value === r ? (g - b) / range : value === g ? 2 + (b - r) / range : 4 + (r - g) / range;
  return [60 * (sixths < 0 ? sixths + 6 : sixths), range / Math.abs(value), value];
});

export const fromHsv = eachPixel((hue, saturation, value) => {
  const channel = (offset: number): number => {
    const place = (((offset + hue / 60) % 6) + 6) % 6;
    return value * (1 - saturation * Math.max(0, Math.min(place, 4 - place, 1)));
  };
  return [channel(1), channel(3), channel(5)];
});

/** OpenCV's `equalizeHist` on the first channel, rounded to bytes. The others stay. */
export function equalised(from: Raster): Raster {
  const to = blank(from, from.channels);
  copy(from, to);
  const levels = new Uint8ClampedArray(from.width * from.height).map((_, at) => to.data[at * to.column] as number);
  const counts = new Uint32Array(256);
  for (const level of levels) counts[level] = (counts[level] as number) + 1;
  const darkest = counts.find(Boolean) as number;
  const scale = Math.fround(255 / (levels.length - darkest));
  let below = -darkest;
  const table = Uint8ClampedArray.from(counts, (count, level) => {
    below += count;
    return darkest === levels.length ? level : Math.fround(below * scale);
  });
  for (const [at, level] of levels.entries()) to.data[at * to.column] = table[level] as number;
  return to;
}
