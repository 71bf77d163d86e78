import { type Image, reducedImage } from '@inferloom/core';
import type { Guard } from '@inferloom/engines/onnx/engine';
import { explainUndecodable } from '@inferloom/runtime/service/undecodable';
import { checkImageSize, flattenAlpha } from '@inferloom/vision/pixels/image';

/** sharp would render SVG too, which is a program more than a picture. */
const FORMATS = ['jpeg', 'png', 'webp', 'gif', 'tiff', 'heif'];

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
  // Browsers show a file with small faults, so only one that is cut off is refused. Profiles are ignored, as in a page.
  const open = () => sharp(bytes, { autoOrient: true, ignoreIcc: true, failOn: 'truncated', limitInputPixels: false });

  const header = await attempt(() => open().metadata());
  if (!FORMATS.includes(header.format)) throw await explainUndecodable(bytes as Uint8Array, undefined);
  await admit?.(header.width, header.height);
  checkImageSize(header.width, header.height);
  const pixelsOf = async (picture: ReturnType<typeof open>): Promise<Image> => {
    const { data, info } = await attempt(() =>
      picture.toColourspace('srgb').ensureAlpha().raw().toBuffer({ resolveWithObject: true }),
    );
    const pixels = new Uint8ClampedArray(data.buffer, data.byteOffset, data.length);
    const image = { width: info.width, height: info.height, data: pixels };
    return header.hasAlpha ? flattenAlpha(image) : image;
  };
  const { width, height } = header.autoOrient;
  const factor = (header.format === 'jpeg' && reduce?.(width, height)) || 1;
  // sharp leaves the last halving to a resize, which takes as long as decoding in full.
  if (factor < 4) return pixelsOf(open());
  const size = [width, height].map((side) => Math.ceil(side / factor));
  const image = await pixelsOf(open().resize(size[0], size[1], { fit: 'fill', kernel: 'linear' }));
  let whole: Promise<Image> | undefined;
  return reducedImage(width, height, { image, factor, whole: () => (whole ??= pixelsOf(open())) });
}
