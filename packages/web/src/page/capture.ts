import { failure, type InferloomError, reasonOf } from '@inferloom/core/errors';
import type { Owned } from '@inferloom/runtime/handle/snapshot';
import { AS_STORED } from '../bitmap-options';

const DRAWABLE = /^(HTML(Image|Video|Canvas)Element|OffscreenCanvas|ImageBitmap|VideoFrame)$/;

/** Takes a handle on an element's current picture. Its pixels are read in the worker. */
export function captureImage(image: unknown, owned: Owned): Promise<ImageBitmap> | undefined {
  // By tag, since an element from another frame fails `instanceof`.
  const tag = (image as { [Symbol.toStringTag]?: string })[Symbol.toStringTag] ?? '';
  return DRAWABLE.test(tag) ? capture(image as ImageBitmapSource, tag, owned) : undefined;
}

async function capture(source: ImageBitmapSource, tag: string, owned: Owned): Promise<ImageBitmap> {
  try {
    if ('complete' in source && !source.complete) await source.decode();
    const bitmap = await createImageBitmap(source, AS_STORED);
    try {
      // Moving it fails now, and not in mid-message, if it is another origin's.
      const moved = structuredClone(bitmap, { transfer: [bitmap] });
      owned.push(moved);
      return moved;
    } finally {
      bitmap.close();
    }
  } catch (thrown) {
    throw explain(thrown, tag);
  }
}

function explain(thrown: unknown, tag: string): InferloomError {
  if (['DataCloneError', 'SecurityError'].includes((thrown as Error).name)) {
    const remedy = 'Set crossorigin="anonymous" on the element, and have its server send Access-Control-Allow-Origin.';
    return failure(
      'invalid-image',
      'The picture is from another origin, so its pixels cannot be read.',
      remedy,
      thrown,
    );
  }
  const remedy =
    tag === 'HTMLImageElement'
      ? 'Check its src; with crossorigin set, its server must send Access-Control-Allow-Origin.'
      : 'Check that it has loaded, has a width and a height, and is not closed.';
  return failure('invalid-image', `The ${tag} has no picture to read: ${reasonOf(thrown)}`, remedy, thrown);
}
