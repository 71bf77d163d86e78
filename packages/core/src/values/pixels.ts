// The rules that every image in memory follows: its size limit, its layout, and what becomes of transparency.
import { failure } from '../errors';
import type { Image } from './image';

/** 400 MB as RGBA. Larger images are refused before they are decoded. */
export const MAX_PIXELS = 100_000_000;

/** The alpha byte of a pixel read as one little-endian word. */
export const OPAQUE = 0xff000000 | 0;

export function checkImageSize(width: number, height: number): void {
  if (!(width >= 1 && height >= 1)) {
    throw failure(
      'invalid-image',
      `The picture is ${width}×${height}, so it has no pixels.`,
      'Wait until it has a size.',
    );
  }
  if (width * height > MAX_PIXELS) {
    const reason = `The picture is ${width}×${height}, over the limit of ${MAX_PIXELS / 1e6} megapixels.`;
    throw failure('invalid-image', reason, 'Make it smaller.');
  }
}

export function createImage(width: number, height: number): Image {
  checkImageSize(width, height);
  return { width, height, data: new Uint8ClampedArray(width * height * 4) };
}

/** The pixels as words: a view, unless the data starts off a word boundary. */
export function wordsOf({ data }: Image): Int32Array {
  const aligned = data.byteOffset % 4 === 0 ? data : data.slice();
  return new Int32Array(aligned.buffer, aligned.byteOffset, aligned.length / 4);
}

function isOpaque(words: Int32Array): boolean {
  let [all, i] = [OPAQUE, words.length % 4];
  for (const word of words.subarray(0, i)) all &= word;
  for (; i < words.length; i += 4)
    all &= (words[i] as number) & (words[i + 1] as number) & (words[i + 2] as number) & (words[i + 3] as number);
  return all === OPAQUE;
}

/** The one rule for transparency: what shows through is white. Changes the image in place. */
export function flattenAlpha(image: Image): Image {
  if (isOpaque(wordsOf(image))) return image;
  const { data } = image;
  for (let i = 3; i < data.length; i += 4) {
    const alpha = data[i] as number;
    if (alpha === 255) continue;
    for (let c = i - 3; c < i; c++) data[c] = ((data[c] as number) * alpha) / 255 + (255 - alpha);
    data[i] = 255;
  }
  return image;
}
