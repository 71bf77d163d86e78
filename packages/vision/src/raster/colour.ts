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

/** A pixel's hue, and its lowest and highest channels. */
function hueOf(b: number, g: number, r: number): Triple {
  const [low, high] = [Math.min(b, g, r), Math.max(b, g, r)];
  const range = high - low;
  if (range === 0) return [0, low, high];
  const sixths = high === r ? (g - b) / range : high === g ? 2 + (b - r) / range : 4 + (r - g) / range;
  return [60 * (sixths < 0 ? sixths + 6 : sixths), low, high];
}

function fromHue(hue: number, low: number, high: number): Triple {
  const channel = (offset: number): number => {
    const place = (((offset + hue / 60) % 6) + 6) % 6;
    return high - (high - low) * Math.max(0, Math.min(place, 4 - place, 1));
  };
  return [channel(1), channel(3), channel(5)];
}

export const toHsv = eachPixel((b, g, r) => {
  const [hue, low, high] = hueOf(b, g, r);
  return [hue, low === high ? 0 : (high - low) / Math.abs(high), high];
});

export const fromHsv = eachPixel((hue, saturation, value) => fromHue(hue, value * (1 - saturation), value));

/** OpenCV takes white to be 1, so on brighter pixels the saturation is negative. */
export const toHls = eachPixel((b, g, r) => {
  const [hue, low, high] = hueOf(b, g, r);
  const sum = low + high;
  return [hue, sum / 2, low === high ? 0 : (high - low) / (sum < 1 ? sum : 2 - sum)];
});

export const fromHls = eachPixel((hue, lightness, saturation) => {
  const reach = saturation * Math.min(lightness, 1 - lightness);
  return fromHue(hue, lightness - reach, lightness + reach);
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
