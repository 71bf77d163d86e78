import { createImage, type Image, OPAQUE, type Shader, storageOf, wordsOf } from '@inferloom/core';

/** In pixels, from the top left corner. */
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** `flattenAlpha`, from a texture. */
export const FLATTEN: Shader = {
  source: 'var source: texture_2d<f32>',
  body: /* wgsl */ `
    let pixel = vec4i(round(textureLoad(source, vec2i(x, y), 0) * 255));
    results[at] = pack((pixel.rgb * pixel.a + 127) / 255 + (255 - pixel.a));`,
};

/** Moves the source by numbers 0 and 1, over a background of number 2: a crop, or padding. */
export const PLACE: Shader = {
  body: /* wgsl */ `
    let spot = vec2i(x - number(0), y - number(1));
    let isInside = all(spot >= vec2i(0)) && all(spot < vec2i(columns, rows));
    results[at] = select(bitcast<u32>(number(2)), source[spot.y * columns + spot.x], isInside);`,
};

/** Copies whole pixels. The box must lie inside the image. */
export function cropImage(image: Image, { x, y, width, height }: Box): Image {
  const gpu = storageOf(image, 'gpu');
  if (gpu) return gpu.apply(PLACE, width, height, [-x, -y, 0]);
  const result = createImage(width, height);
  for (let row = 0; row < height; row++) {
    const start = ((y + row) * image.width + x) * 4;
    result.data.set(image.data.subarray(start, start + width * 4), row * width * 4);
  }
  return result;
}

const SHRINK: Shader = {
  body: /* wgsl */ `
    let upper = number(0) * (y * columns + x) + (number(0) / 2 - 1) * (columns + 1);
    let lower = upper + columns;
    let sum = unpack(source[upper]) + unpack(source[upper + 1]) + unpack(source[lower]) + unpack(source[lower + 1]);
    results[at] = pack((sum + 2) / 4);`,
};

/** Half the size, each pixel the rounded mean of four. An odd last row or column is left out. */
export const halveImage = (image: Image): Image => shrinkImage(image, 2);

/** Each pixel is the rounded mean of the four in the middle of its block, as in a bilinear resize. */
export function shrinkImage(image: Image, factor: 2 | 4): Image {
  const [width, height] = [Math.floor(image.width / factor), Math.floor(image.height / factor)];
  const gpu = storageOf(image, 'gpu');
  if (gpu) return gpu.apply(SHRINK, width, height, [factor]);
  const result = createImage(width, height);
  const [source, target] = [wordsOf(image), wordsOf(result)];
  const stride = image.width;
  const middle = (factor / 2 - 1) * (stride + 1);
  for (let y = 0, to = 0; y < height; y++) {
    for (let from = factor * y * stride + middle, end = to + width; to < end; to++, from += factor) {
      const a = source[from] as number;
      const b = source[from + 1] as number;
      const c = source[from + stride] as number;
      const d = source[from + stride + 1] as number;
      // Red and blue are summed in one word: each has eight spare bits above it.
      const redBlue = (a & 0xff00ff) + (b & 0xff00ff) + (c & 0xff00ff) + (d & 0xff00ff) + 0x020002;
      const green = (a & 0xff00) + (b & 0xff00) + (c & 0xff00) + (d & 0xff00) + 0x0200;
      target[to] = ((redBlue >> 2) & 0xff00ff) | ((green >> 2) & 0xff00) | OPAQUE;
    }
  }
  return result;
}
