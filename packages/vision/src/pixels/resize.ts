import {
  checkImageSize,
  createImage,
  type GpuStorage,
  type Image,
  OPAQUE,
  type Shader,
  storageOf,
  wordsOf,
} from '@inferloom/core';
import { type Box, cropImage } from './image';

/** `bilinear` is OpenCV's INTER_LINEAR. The others are Pillow's NEAREST, BILINEAR and BICUBIC; its last two antialias. */
export type Filter = 'nearest' | 'bilinear' | 'triangle' | 'bicubic';

/** Weights are whole numbers with this many fractional bits, so every runtime gives the same bytes. */
const PRECISION = 22;

const triangle = (x: number): number => Math.max(0, 1 - Math.abs(x));

function cubic(offset: number): number {
  const x = Math.abs(offset);
  return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? -0.5 * (((x - 5) * x + 8) * x - 4) : 0;
}

const KERNELS = {
  bilinear: { weigh: triangle, radius: 1, antialias: false },
  triangle: { weigh: triangle, radius: 1, antialias: true },
  bicubic: { weigh: cubic, radius: 2, antialias: true },
};

/** For each output position: the first source position, how many follow, and their weights. */
interface Taps {
  first: Int32Array;
  count: Int32Array;
  weights: Int32Array;
  stride: number;
}

/** Pillow adds up its steps, and the rounding of that sum decides a centre that falls between two pixels. */
function nearestTaps(from: number, to: number, start: number, length: number): Taps {
  const step = from / to;
  const first = new Int32Array(length);
  for (let i = 0, centre = step / 2; i < start + length; i++, centre += step) {
    if (i >= start) first[i - start] = Math.min(from - 1, Math.floor(centre));
  }
  return {
    first,
    count: new Int32Array(length).fill(1),
    weights: new Int32Array(length).fill(2 ** PRECISION),
    stride: 1,
  };
}

function computeTaps(filter: Filter, from: number, to: number, start: number, length: number): Taps {
  if (filter === 'nearest') return nearestTaps(from, to, start, length);
  const { weigh, radius, antialias } = KERNELS[filter];
  const step = from / to;
  const spread = antialias ? Math.max(1, step) : 1;
  const reach = radius * spread;
  const stride = Math.min(from, Math.ceil(reach) * 2 + 1);
  const taps = {
    first: new Int32Array(length),
    count: new Int32Array(length),
    weights: new Int32Array(length * stride),
    stride,
  };
  const raw = new Float64Array(stride);
  for (let i = 0; i < length; i++) {
    const centre = (start + i + 0.5) * step;
    const first = Math.max(0, Math.floor(centre + (0.5 - reach)));
    const count = Math.min(from, Math.floor(centre + (0.5 + reach))) - first;
    let sum = 0;
    for (let k = 0; k < count; k++) {
      raw[k] = weigh((first + k + 0.5 - centre) / spread);
      sum += raw[k] as number;
    }
    for (let k = 0; k < count; k++)
      taps.weights[i * stride + k] = Math.round(((raw[k] as number) / sum) * 2 ** PRECISION);
    taps.first[i] = first;
    taps.count[i] = count;
  }
  return taps;
}

const toByte = (sum: number): number => Math.min(255, Math.max(0, sum >> PRECISION));

/** One output pixel, from the source pixels that lie `step` words apart. */
function blend(
  source: Int32Array,
  at: number,
  step: number,
  weights: Int32Array,
  offset: number,
  count: number,
): number {
  let red = 1 << (PRECISION - 1);
  let green = red;
  let blue = red;
  for (let k = 0; k < count; k++) {
    const pixel = source[at + k * step] as number;
    const weight = weights[offset + k] as number;
    red = (red + Math.imul(pixel & 255, weight)) | 0;
    green = (green + Math.imul((pixel >> 8) & 255, weight)) | 0;
    blue = (blue + Math.imul((pixel >> 16) & 255, weight)) | 0;
  }
  return toByte(red) | (toByte(green) << 8) | (toByte(blue) << 16) | OPAQUE;
}

const numbersOf = ({ first, count, weights, stride }: Taps, axis: 0 | 1): ArrayLike<number>[] => [
  [axis, first.length, stride],
  first,
  count,
  weights,
];

/** `blend`, along one axis. */
const RESAMPLE: Shader = {
  body: /* wgsl */ `
    let isDown = number(0) == 1;
    let length = number(1);
    let position = select(x, y, isDown);
    let first = number(3 + position);
    let start = select(y * columns + first, first * columns + x, isDown);
    var sum = vec3i(${1 << (PRECISION - 1)});
    for (var k = 0; k < number(3 + length + position); k++) {
      sum += unpack(source[start + k * select(1, columns, isDown)]) * number(3 + 2 * length + position * number(2) + k);
    }
    results[at] = pack(clamp(sum >> vec3u(${PRECISION}), vec3i(0), vec3i(255)));`,
};

/** Resizes across, then down. With a `window` of the result, only that part is computed. */
export function resizeImage(image: Image, width: number, height: number, filter: Filter, window?: Box): Image {
  if (width === image.width && height === image.height) return window ? cropImage(image, window) : image;
  const part = window ?? { x: 0, y: 0, width, height };
  checkImageSize(part.width, part.height);
  const across = computeTaps(filter, image.width, width, part.x, part.width);
  const down = computeTaps(filter, image.height, height, part.y, part.height);
  const gpu = storageOf(image, 'gpu');
  if (gpu) {
    const narrowed = gpu.apply(RESAMPLE, part.width, image.height, ...numbersOf(across, 0)).storage as GpuStorage;
    return narrowed.apply(RESAMPLE, part.width, part.height, ...numbersOf(down, 1));
  }
  const result = createImage(part.width, part.height);
  const [source, target] = [wordsOf(image), wordsOf(result)];

  // Narrowed rows go twice into a ring, so the taps of any output row are adjacent and stay in cache.
  const ring = new Int32Array(2 * down.stride * part.width);
  let nextRow = 0;
  for (let y = 0; y < part.height; y++) {
    const first = down.first[y] as number;
    const count = down.count[y] as number;
    for (nextRow = Math.max(nextRow, first); nextRow < first + count; nextRow++) {
      const slot = (nextRow % down.stride) * part.width;
      const row = nextRow * image.width;
      for (let x = 0; x < part.width; x++) {
        ring[slot + x] = blend(
          source,
          row + (across.first[x] as number),
          1,
          across.weights,
          x * across.stride,
          across.count[x] as number,
        );
      }
      ring.copyWithin(slot + down.stride * part.width, slot, slot + part.width);
    }
    const top = (first % down.stride) * part.width;
    for (let x = 0; x < part.width; x++) {
      target[y * part.width + x] = blend(ring, top + x, part.width, down.weights, y * down.stride, count);
    }
  }
  return result;
}
