import type { Image } from '@inferloom/core';
import { explainUndecodable } from '@inferloom/runtime/service/undecodable';
import { checkImageSize } from '@inferloom/vision/pixels/image';

/** sharp would render SVG too, which is a program more than a picture. */
const FORMATS = ['jpeg', 'png', 'webp', 'gif', 'tiff', 'heif'];

export async function decodeImage(
  source: unknown,
  admit?: (width: number, height: number) => void,
): Promise<Image | undefined> {
  const bytes = source instanceof Blob ? new Uint8Array(await source.arrayBuffer()) : source;
  if (!(bytes instanceof Uint8Array || bytes instanceof Uint8ClampedArray)) return undefined;
  const { default: sharp } = await import('sharp');
  const attempt = async <T>(work: () => Promise<T>): Promise<T> => {
    try {
      return await work();
    } catch (thrown) {
      throw await explainUndecodable(bytes as Uint8Array, thrown);
    }
  };
  // Browsers show a file with small faults, so only one that is cut off is refused. Profiles are ignored, as in a page.
  const open = () => sharp(bytes, { autoOrient: true, ignoreIcc: true, failOn: 'truncated', limitInputPixels: false });

  const header = await attempt(() => open().metadata());
  if (!FORMATS.includes(header.format)) throw await explainUndecodable(bytes as Uint8Array, undefined);
  admit?.(header.width, header.height);
  checkImageSize(header.width, header.height);
  const { data, info } = await attempt(() =>
    open().toColourspace('srgb').ensureAlpha().raw().toBuffer({ resolveWithObject: true }),
  );
  return {
    width: info.width,
    height: info.height,
    data: new Uint8ClampedArray(data.buffer, data.byteOffset, data.length),
  };
}
