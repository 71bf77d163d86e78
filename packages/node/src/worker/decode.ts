import { checkImageSize, flattenAlpha, type Image, storedImage } from '@inferloom/core';
import type { Guard } from '@inferloom/engines/onnx/engine';
import { withEndMarker } from '@inferloom/runtime/service/jpeg/end-marker';
import { explainUndecodable } from '@inferloom/runtime/service/undecodable';

/** sharp would render SVG too, which is a program more than an image. */
const FORMATS = ['jpeg', 'png', 'webp', 'gif', 'tiff', 'heif'];

/** In place, by the plain rule of browsers and Pillow. sharp would go through a printer's profile. */
function cmykToRgb(pixels: Uint8ClampedArray): void {
  for (let i = 0; i < pixels.length; i += 4) {
    const light = 255 - (pixels[i + 3] as number);
    for (let c = i; c < i + 3; c++) pixels[c] = Math.floor(((255 - (pixels[c] as number)) * light) / 255);
    pixels[i + 3] = 255;
  }
}

/** Only the calls to sharp pass `guard`. A wait for `admit` inside it would keep the thread from being ended. */
export async function decodeImage(
  source: unknown,
  admit?: (width: number, height: number) => Promise<void>,
  reduce?: (width: number, height: number) => number,
  guard: Guard = (work) => work(),
): Promise<Image | undefined> {
  const bytes = source instanceof Blob ? new Uint8Array(await source.arrayBuffer()) : source;
  if (!(bytes instanceof Uint8Array || bytes instanceof Uint8ClampedArray)) return undefined;
  const { default: sharp } = await guard(() => import('sharp'));
  const attempt = async <T>(work: () => Promise<T>): Promise<T> => {
    try {
      return await guard(work);
    } catch (thrown) {
      throw await explainUndecodable(bytes as Uint8Array, thrown);
    }
  };
  const header = await attempt(() => sharp(bytes, { failOn: 'truncated', limitInputPixels: false }).metadata());
  if (!FORMATS.includes(header.format)) throw await explainUndecodable(bytes as Uint8Array, undefined);
  await admit?.(header.width, header.height);
  checkImageSize(header.width, header.height);
  const mayLackEnd = header.format === 'jpeg' && !(bytes.at(-2) === 0xff && bytes.at(-1) === 0xd9);
  const file = mayLackEnd ? withEndMarker(bytes as Uint8Array) : bytes;
  if (!file) throw await explainUndecodable(bytes as Uint8Array, undefined);
  // As browsers do: a WebP's orientation is ignored, a PNG's checksums count, and other small faults are passed over.
  const autoOrient = header.format !== 'webp';
  const failOn = header.format === 'png' ? 'error' : 'truncated';
  const open = () => sharp(file, { autoOrient, failOn, ignoreIcc: true, limitInputPixels: false });
  const isCmyk = header.space === 'cmyk' && header.depth === 'uchar' && !header.hasAlpha;
  const pixelsOf = async (decoder: ReturnType<typeof open>): Promise<Image> => {
    const fourBytes = isCmyk
      ? decoder.pipelineColourspace('cmyk').toColourspace('cmyk')
      : decoder.toColourspace('srgb').ensureAlpha();
    const { data, info } = await attempt(() => fourBytes.raw().toBuffer({ resolveWithObject: true }));
    const pixels = new Uint8ClampedArray(data.buffer, data.byteOffset, data.length);
    if (isCmyk) cmykToRgb(pixels);
    const image = { width: info.width, height: info.height, data: pixels };
    return header.hasAlpha ? flattenAlpha(image) : image;
  };
  const { width, height } = header.autoOrient;
  const factor = (header.format === 'jpeg' && reduce?.(width, height)) || 1;
  // sharp leaves the last halving to a resize, which takes as long as decoding in full.
  if (factor < 4) return pixelsOf(open());
  const size = [width, height].map((side) => Math.ceil(side / factor));
  const reduced = await pixelsOf(open().resize(size[0], size[1], { fit: 'fill', kernel: 'linear' }));
  return storedImage(width, height, { location: 'file', reduced, factor }, async () => (await pixelsOf(open())).data);
}
