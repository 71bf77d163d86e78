import { checkImageSize, flattenAlpha, type Image, storedImage } from '@inferloom/core';
import { asDrawable, type Drawable } from '@inferloom/vision/gpu/drawable';
import { imageDimensionsFromData } from 'image-dimensions';
import { framesHaveRotation } from '../frame-rotation';
import { copyPixels } from './copy-pixels';
import { checkAndStripColour } from './strip-colour';

/** The values in the file, with no colour profile applied: what Node gives, and what models were trained on. */
const AS_STORED: ImageBitmapOptions = { colorSpaceConversion: 'none' };
/** A canvas of up to this size is kept, since the next frame of a video will fit it. */
const KEPT_PIXELS = 2_100_000;
/** Copying pixels and reduced decoding both need a VideoFrame with a rotation. WebKitGTK's also report the wrong channel order. */
const HAS_FAST_PATHS = framesHaveRotation();

let kept: OffscreenCanvasRenderingContext2D | undefined;

type Reduce = (width: number, height: number) => number;

export async function decodeImage(source: unknown, _admit?: unknown, reduce?: Reduce): Promise<Image | undefined> {
  const drawable = asDrawable(source);
  if (HAS_FAST_PATHS && source instanceof ImageBitmap && source.width * source.height <= KEPT_PIXELS) {
    // On failure, fall back to the canvas.
    const image = await copyPixels(source).catch(() => undefined);
    if (image) {
      source.close();
      return image;
    }
  }
  if (drawable) return readPixels(drawable);
  if (source instanceof Blob) return decodeFile(new Uint8Array(await source.arrayBuffer()), reduce);
  return source instanceof Uint8Array || source instanceof Uint8ClampedArray
    ? decodeFile(source as Uint8Array<ArrayBuffer>, reduce)
    : undefined;
}

async function decodeFile(bytes: Uint8Array<ArrayBuffer>, reduce?: Reduce): Promise<Image> {
  const size = imageDimensionsFromData(bytes);
  if (size) checkImageSize(size.width, size.height);
  const file = checkAndStripColour(bytes);
  if (!file) {
    const ended =
      size?.type === 'jpeg' && (await import('@inferloom/runtime/service/jpeg/end-marker')).withEndMarker(bytes);
    return ended && ended !== bytes ? decodeFile(ended as Uint8Array<ArrayBuffer>, reduce) : refuse(bytes);
  }
  const factor = (HAS_FAST_PATHS && size?.type === 'jpeg' && reduce?.(size.width, size.height)) || 1;
  // On failure, as in a browser with no ImageDecoder, fall back to decoding in full.
  const reduced = size && factor > 1 && (await decodeReduced(bytes, size, factor).catch(() => undefined));
  if (reduced) return reduced;
  const bitmap = await createImageBitmap(file, AS_STORED).catch((thrown) => refuse(bytes, thrown));
  return readPixels(asDrawable(bitmap) as Drawable);
}

async function refuse(bytes: Uint8Array, cause?: unknown): Promise<never> {
  const { explainUndecodable } = await import('@inferloom/runtime/service/undecodable');
  throw await explainUndecodable(bytes, cause);
}

/** `createImageBitmap` would decode in full and then resize. `stored` is the size before EXIF turns the image. */
async function decodeReduced(
  data: Uint8Array<ArrayBuffer>,
  stored: Pick<Image, 'width' | 'height'>,
  factor: number,
): Promise<Image | undefined> {
  const [desiredWidth, desiredHeight] = [Math.ceil(stored.width / factor), Math.ceil(stored.height / factor)];
  const decoder = new ImageDecoder({
    data,
    type: 'image/jpeg',
    colorSpaceConversion: 'none',
    desiredWidth,
    desiredHeight,
  });
  const { image: frame } = await decoder.decode().finally(() => decoder.close());
  const { rotation } = frame as { rotation?: number };
  const isTurned = rotation === 90 || rotation === 270;
  const reduced = readPixels(asDrawable(frame) as Drawable);
  // A browser may ignore the size that was asked for.
  if (reduced.width !== (isTurned ? desiredHeight : desiredWidth)) return undefined;
  const [width, height] = isTurned ? [stored.height, stored.width] : [stored.width, stored.height];
  return storedImage(width, height, { location: 'file', reduced, factor }, async () => (await decodeFile(data)).data);
}

/** Closes the source. */
function readPixels({ source, width, height }: Drawable): Image {
  try {
    checkImageSize(width, height);
    const context = contextOf(width, height);
    context.drawImage(source, 0, 0);
    return flattenAlpha({ width, height, data: context.getImageData(0, 0, width, height).data });
  } finally {
    source.close();
  }
}

function contextOf(width: number, height: number): OffscreenCanvasRenderingContext2D {
  if (kept?.canvas.width === width && kept.canvas.height === height) return kept;
  const context = new OffscreenCanvas(width, height).getContext('2d', {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  context.globalCompositeOperation = 'copy';
  if (width * height <= KEPT_PIXELS) kept = context;
  return context;
}
