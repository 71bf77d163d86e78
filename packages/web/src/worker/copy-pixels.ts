import { type Image, OPAQUE } from '@inferloom/core';

/** A buffer of up to this size is kept, since the next frame will fit it. */
const KEPT_BYTES = 8_400_000;

let spare: Uint8ClampedArray | undefined;

/** Takes back the pixels of an image that nothing reads any more. Fresh memory costs more to touch than to copy into. */
export function recycle({ data }: Image): void {
  if (data.length <= KEPT_BYTES && data.byteOffset === 0) spare = data;
}

/**
 * Reads a bitmap without a canvas, which would allocate for every frame. `undefined` unless it is plain: opaque, sRGB and
 * upright as it is stored. The bitmap stays open.
 */
export async function copyPixels(bitmap: ImageBitmap): Promise<Image | undefined> {
  const { width, height } = bitmap;
  const frame: VideoFrame & { rotation?: number; flip?: boolean } = new VideoFrame(bitmap, { timestamp: 0 });
  try {
    const { format, colorSpace, rotation, flip } = frame;
    const isSrgb = colorSpace.primaries === 'bt709' && colorSpace.transfer === 'iec61966-2-1';
    if (!format || !/^(BGR|RGB)[AX]$/.test(format) || !isSrgb || rotation || flip) return undefined;
    const data = spare?.length === width * height * 4 ? spare : new Uint8ClampedArray(width * height * 4);
    spare = undefined;
    await frame.copyTo(data);
    const words = new Int32Array(data.buffer, 0, width * height);
    const alphas = format.startsWith('BGR') ? swapRedAndBlue(words) : fillAlpha(words);
    return format.endsWith('X') || (alphas & OPAQUE) === OPAQUE ? { width, height, data } : undefined;
  } finally {
    frame.close();
  }
}

/** This and `fillAlpha` make the pixels opaque, and return the AND of the original words. */
function swapRedAndBlue(words: Int32Array): number {
  let all = OPAQUE;
  for (let i = 0; i < words.length; i++) {
    const word = words[i] as number;
    const outer = word & 0xff00ff;
    all &= word;
    words[i] = (outer << 16) | (outer >>> 16) | (word & 0xff00) | OPAQUE;
  }
  return all;
}

function fillAlpha(words: Int32Array): number {
  let all = OPAQUE;
  for (let i = 0; i < words.length; i++) {
    all &= words[i] as number;
    (words[i] as number) |= OPAQUE;
  }
  return all;
}
