import type { Image } from '@inferloom/core';
import { asDrawable, type Drawable } from '@inferloom/vision/gpu/drawable';
import { checkImageSize } from '@inferloom/vision/pixels/image';
import { imageDimensionsFromData } from 'image-dimensions';

/** The values in the file, with no colour profile applied: what Node gives, and what models were trained on. */
const AS_STORED: ImageBitmapOptions = { colorSpaceConversion: 'none' };
/** A canvas of up to this size is kept, since the next frame of a video will fit it. */
const KEPT_PIXELS = 2_100_000;

let kept: OffscreenCanvasRenderingContext2D | undefined;

export async function decodeImage(source: unknown): Promise<Image | undefined> {
  const drawable = asDrawable(source);
  if (drawable) return readPixels(drawable);
  if (source instanceof Blob) return decodeFile(new Uint8Array(await source.arrayBuffer()));
  return source instanceof Uint8Array || source instanceof Uint8ClampedArray
    ? decodeFile(source as Uint8Array<ArrayBuffer>)
    : undefined;
}

async function decodeFile(bytes: Uint8Array<ArrayBuffer>): Promise<Image> {
  const size = imageDimensionsFromData(bytes);
  if (size) checkImageSize(size.width, size.height);
  const bitmap = await createImageBitmap(new Blob([bytes]), AS_STORED).catch(async (thrown) => {
    const { explainUndecodable } = await import('@inferloom/runtime/service/undecodable');
    throw await explainUndecodable(bytes, thrown);
  });
  return readPixels(asDrawable(bitmap) as Drawable);
}

/** Closes the source. */
function readPixels({ source, width, height }: Drawable): Image {
  try {
    checkImageSize(width, height);
    const context = contextOf(width, height);
    context.drawImage(source, 0, 0);
    return { width, height, data: context.getImageData(0, 0, width, height).data };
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
